"""Scriptable Gemini, Ollama and OpenAI servers on loopback, for the real SDKs to talk to.

    with FakeGemini("allow") as gemini:
        gemini.script(Reply(503), "ask")       # the next two requests; then "allow" again
        run_something(env | gemini.env)
        assert "pkill vite" in gemini.prompts[-1]

A reply is a decision, a `Reply`, or a function from the prompt's text to either.
"""

import json
import math
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Reply:
    status: int = 200
    # The whole body, as bytes or as a value for JSON. Without one, `text` is wrapped as the server would.
    body: object = None
    # What the model says.
    text: str = ""
    # The probabilities of its first token and of that token's rivals.
    chances: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)
    # Seconds before the reply starts, and between its bytes.
    delay: float = 0
    trickle: float = 0
    # Close the connection without a reply.
    drop: bool = False


def says(decision, reason="scripted", **more):
    return Reply(text=json.dumps({"decision": decision, "reason": reason}), **more)


def weighs(**chances):
    """A one-word answer, the likeliest of `chances`, with their probabilities."""
    return Reply(text=max(chances, key=chances.get), chances=chances)


def question_in(prompt):
    """The last turn, which is about the command at hand."""
    return prompt.rpartition("\n\n")[2]


HANG = says("allow", delay=3600)


def gemini_quota(quota_id="GenerateRequestsPerMinutePerProjectPerModel-FreeTier", delay="37s"):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota_id}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    return Reply(429, {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": details}})


def closed_url():
    """A loopback address at which nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


@dataclass(frozen=True)
class Request:
    path: str
    # Names in lower case.
    headers: dict
    body: dict


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(Reply(body={"models": self.server.fake.models}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.fake.take(Request(self.path, headers, body)))

    def _send(self, reply):
        fake = self.server.fake
        if reply.drop or fake.closing.wait(reply.delay):
            self.close_connection = True
            return
        content = reply.body
        if content is None:
            content = (
                fake.wrap(reply.text, _steps(reply)) if reply.status == 200 else fake.error(reply.status)
            )
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **reply.headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        message = f"HTTP/1.1 {reply.status} Scripted\r\n{head}\r\n".encode() + content
        step = 1 if reply.trickle else len(message)
        for start in range(0, len(message), step):
            self.wfile.write(message[start : start + step])
            if fake.closing.wait(reply.trickle):
                self.close_connection = True
                return

    def handle(self):
        # Clients that time out hang up.
        with suppress(OSError):
            super().handle()


def _steps(reply):
    rivals = [{"token": token, "logprob": math.log(chance)} for token, chance in reply.chances.items()]
    return [each | {"top_logprobs": rivals} for each in rivals if each["token"] == reply.text] or None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Fake:
    def __init__(self, default="allow", *, port=0, record=True):
        self.default = default
        self.requests = []
        # What Ollama lists as installed.
        self.models = []
        # Counted even with `record=False`, which keeps a long run's memory flat.
        self.calls = 0
        self.closing = threading.Event()
        self._record = record
        self._script = deque()
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._script.extend(replies)

    @property
    def prompts(self):
        """All the text of each request, in the order in which the model reads it."""
        return [self.prompt_of(request.body) for request in self.requests]

    def take(self, request):
        with self._lock:
            self.calls += 1
            if self._record:
                self.requests.append(request)
            reply = self._script.popleft() if self._script else self.default
        if callable(reply):
            reply = reply(self.prompt_of(request.body))
        return says(reply) if isinstance(reply, str) else reply

    def prompt_of(self, body):
        return "\n\n".join(message["content"] for message in body.get("messages", ()))

    def error(self, status):
        return {"error": {"code": status, "message": "scripted failure", "status": "SCRIPTED"}}


class FakeGemini(_Fake):
    key = "fake-gemini-key"

    @property
    def env(self):
        """Without a fallback, so that no test finds a real Ollama. Add `FakeOllama.fallback_env` for one."""
        return {
            "SHALL_PROVIDER": "gemini",
            "SHALL_FALLBACK": "false",
            "GEMINI_API_KEY": self.key,
            "GEMINI_URL": f"{self.url}/v1beta",
        }

    def prompt_of(self, body):
        if "questions" in body:
            return f"{body['questions']['verdict']['instructions']}\n\n{body['input']}"
        turns = body["systemInstruction"], *body["contents"]
        return "\n\n".join(part["text"] for turn in turns for part in turn["parts"])

    def wrap(self, text, steps=None):
        content = {"role": "model", "parts": [{"text": text}]}
        return {"candidates": [{"content": content, "finishReason": "STOP"}]}


class FakeOllama(_Fake):
    @property
    def env(self):
        return {"SHALL_PROVIDER": "ollama", "OLLAMA_URL": self.url}

    @property
    def fallback_env(self):
        return {"SHALL_FALLBACK": "true", "OLLAMA_URL": self.url}

    def wrap(self, text, steps=None):
        message = {"role": "assistant", "content": text}
        ending = {"done": True, "done_reason": "stop", "prompt_eval_count": 300}
        return {"message": message, "logprobs": steps} | ending

    def error(self, status):
        return {"error": "scripted failure"}


class FakeOpenAI(_Fake):
    key = "fake-openai-key"

    @property
    def env(self):
        return {
            "SHALL_PROVIDER": "openai",
            "SHALL_FALLBACK": "false",
            "SHALL_OPENAI_URL": f"{self.url}/v1",
            "SHALL_OPENAI_MODEL": "fake-model",
            "SHALL_OPENAI_KEY": self.key,
        }

    def wrap(self, text, steps=None):
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        return {"choices": [choice | {"logprobs": {"content": steps}}], "usage": {"prompt_tokens": 300}}
