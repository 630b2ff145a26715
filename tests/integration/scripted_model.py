"""Model APIs on loopback that make a real agent issue given tool calls, one after another."""

import json
import os
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: dict


@dataclass(frozen=True)
class Result:
    """What the agent told the model of one call."""

    text: str
    is_error: bool = False


class ScriptedModel:
    """A context manager. A step is a shell command, or a tool's name and its input."""

    def __init__(self, *steps):
        self.script(*steps)

    def script(self, *steps):
        """Starts afresh, at the same address."""
        run = os.urandom(6).hex()
        self.steps = {
            f"toolu_{run}_{number:03}": self.shell_step(step) if isinstance(step, str) else step
            for number, step in enumerate(steps)
        }
        self.results: dict[str, Result] = {}
        self.requests: list[Request] = []

    def __enter__(self):
        model = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *arguments):
                pass

            def do_GET(self):
                self.send({"object": "list", "data": [{"id": "mock", "object": "model"}]})

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
                model.requests.append(request)
                self.send(model.reply(request))

            def send(self, reply):
                streamed = isinstance(reply, str)
                data = (reply if streamed else json.dumps(reply)).encode()
                self.send_response(200)
                self.send_header("content-type", "text/event-stream" if streamed else "application/json")
                self.send_header("content-length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def next_step(self):
        """The id, tool and input of the first step with no result, or None when all are done."""
        return next(((id, *step) for id, step in self.steps.items() if id not in self.results), None)

    def outcomes(self):
        """Each step's result, in order. None for a step that got none."""
        return [self.results.get(id) for id in self.steps]


def _events(events):
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events)


class Messages(ScriptedModel):
    """Anthropic's Messages API, for Claude Code."""

    def shell_step(self, command):
        return "Bash", {"command": command}

    def reply(self, request):
        if "count_tokens" in request.path:
            return {"input_tokens": 1}
        for message in request.body.get("messages", []):
            for block in message["content"] if isinstance(message["content"], list) else ():
                if block.get("type") == "tool_result":
                    content = block.get("content", "")
                    text = (
                        content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)
                    )
                    self.results.setdefault(block["tool_use_id"], Result(text, bool(block.get("is_error"))))
        block = {"type": "text", "text": "done"}
        # Side requests, such as for a title, offer no Bash tool and must not use up a step.
        if any(tool.get("name") == "Bash" for tool in request.body.get("tools", [])) and self.next_step():
            block = {"type": "tool_use", **dict(zip(("id", "name", "input"), self.next_step(), strict=True))}
        message = {
            "id": "msg_" + os.urandom(8).hex(),
            "type": "message",
            "role": "assistant",
            "model": request.body.get("model"),
            "content": [block],
            "stop_reason": "tool_use" if block["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        return self._stream(message, block) if request.body.get("stream") else message

    def _stream(self, message, block):
        if block["type"] == "tool_use":
            start = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        end = {"delta": {"stop_reason": message["stop_reason"]}, "usage": {"output_tokens": 1}}
        return _events(
            [
                ("message_start", {"message": message | {"content": [], "stop_reason": None}}),
                ("content_block_start", {"index": 0, "content_block": start}),
                ("content_block_delta", {"index": 0, "delta": delta}),
                ("content_block_stop", {"index": 0}),
                ("message_delta", end),
                ("message_stop", {}),
            ]
        )


class Responses(ScriptedModel):
    """OpenAI's Responses API, for Codex. A step whose input is text calls a free-form tool."""

    def shell_step(self, command):
        return "exec_command", {"cmd": command}

    def reply(self, request):
        for item in request.body.get("input", []):
            if item.get("type", "").endswith("_call_output"):
                self.results.setdefault(item["call_id"], Result(str(item["output"])))
        # Side requests, such as for a title, offer no shell tool and must not use up a step.
        has_shell = any(tool.get("name") == "exec_command" for tool in request.body.get("tools", []))
        match self.next_step() if has_shell else None:
            case id, name, str(text):
                item = {"type": "custom_tool_call", "call_id": id, "name": name, "input": text}
            case id, name, arguments:
                item = {"type": "function_call", "call_id": id, "name": name}
                item["arguments"] = json.dumps(arguments)
            case None:
                content = [{"type": "output_text", "text": "done"}]
                item = {"type": "message", "role": "assistant", "content": content}
        response = {"response": {"id": f"r{len(self.requests)}"}}
        done = "response.output_item.done", {"item": item}
        return _events([("response.created", response), done, ("response.completed", response)])


class GenerateContent(ScriptedModel):
    """Google's API, for Gemini CLI. Results come back in the order of the calls."""

    def shell_step(self, command):
        return "run_shell_command", {"command": command}

    def reply(self, request):
        parts = [part for content in request.body.get("contents", []) for part in content["parts"]]
        responses = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        for id, response in zip(self.steps, responses, strict=False):
            text = response.get("error") or response.get("output", "")
            self.results.setdefault(id, Result(text, "error" in response))
        part = {"text": "done"}
        if "stream" in request.path and (step := self.next_step()):
            part = {"functionCall": {"name": step[1], "args": step[2]}}
        reply = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
        return f"data: {json.dumps(reply)}\n\n" if "stream" in request.path else reply


class ChatCompletions(ScriptedModel):
    """OpenAI's chat API, for most other agents. Some rename a call's id, so results go by their order."""

    def reply(self, request):
        results = [message for message in request.body.get("messages", []) if message["role"] == "tool"]
        for id, result in zip(self.steps, results, strict=False):
            self.results.setdefault(id, Result(json.dumps(result["content"], ensure_ascii=False)))
        message, end = {"role": "assistant", "content": "done"}, "stop"
        # Side requests, such as for a title, offer no tools and must not use up a step.
        if len(request.body.get("tools") or ()) > 1 and (step := self.next_step()):
            function = {"name": step[1], "arguments": json.dumps(step[2])}
            call = {"index": 0, "id": step[0], "type": "function", "function": function}
            message, end = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        head = {"id": f"chat{len(self.requests)}", "created": 1, "model": "mock", "usage": usage}
        if not request.body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": end}
            return head | {"object": "chat.completion", "choices": [choice]}
        choices = [{"delta": message, "finish_reason": None}, {"delta": {}, "finish_reason": end}]
        chunks = [head | {"object": "chat.completion.chunk", "choices": [{"index": 0, **c}]} for c in choices]
        return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
