"""The proxy, over real sockets on loopback, with the token that macOS needs."""

import contextlib
import gzip
import http.client
import json
import socket
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shall.config.sandbox import Injection
from shall.core.errors import ShallError
from shall.sandbox.base import sockets
from shall.sandbox.base.company import CompanyProxy
from shall.sandbox.base.egress import Egress
from shall.sandbox.base.environment import dummy
from shall.sandbox.base.network_log import NetworkLog
from shall.sandbox.base.requests import Door, Scrubber, basic
from shall.sandbox.base.trust import Authorities
from shall.sandbox.credentials.routes import injected_routes, model_routes
from shall.sandbox.proxy.authority import certify
from shall.sandbox.proxy.network import Credentials, Network
from tests.sandbox.upstream import Upstream

KEY = "sk-real-0123456789"
TOKEN = {"Proxy-Authorization": basic("shall", "token")}


class LoopbackEgress(Egress):
    def addresses(self, *place):
        super().addresses(*place)
        return ["127.0.0.1"]


@pytest.fixture
def upstream():
    with Upstream() as server:
        yield server


@pytest.fixture
def connect(upstream, tmp_path):
    """Makes a door for a user with further variables, and a client of it."""

    def make(*authorities, **variables):
        listener = socket.create_server(("127.0.0.1", 0))
        door = Door(listener.getsockname()[1], "token")
        env = {"OPENAI_BASE_URL": f"{upstream.url}/v1/", "OPENAI_API_KEY": KEY + "\n", "TOKEN": KEY}
        env |= {"GOOGLE_GEMINI_BASE_URL": upstream.url, "GEMINI_API_KEY": KEY, **variables}
        rule = Injection(upstream=f"{upstream.url}/api", path="/company", headers={"X-Auth": "Key ${TOKEN}"})
        routes = [*model_routes(env), *injected_routes([rule], env)]
        public = {"resolve": lambda host: ["93.184.216.34"], "is_own": lambda _: False}
        egress = LoopbackEgress(["allowed.test"], company=CompanyProxy.of(env), **public)
        trusted = Authorities(map(str, authorities))
        network = Network(door, Credentials(routes), egress, NetworkLog(tmp_path / "log"), trusted)
        stack.callback(network.close)
        sockets.serve(listener, network.attend_door)
        stack.callback(sockets.stop, listener)
        return stack.enter_context(
            contextlib.closing(http.client.HTTPConnection("127.0.0.1", door.port, timeout=20))
        )

    with contextlib.ExitStack() as stack:
        yield make


@pytest.fixture
def client(connect):
    return connect()


def send(client, target, method="GET", body=None, **headers):
    client.request(method, target, body, headers)
    response = client.getresponse()
    return response.status, response.read()


def test_the_dummy_is_swapped_in_key_headers_alone(client, upstream):
    fake = dummy("OPENAI_API_KEY")
    answer = send(
        client, "/token/-/openai/a%2Fb?x=%20", "POST", b"hi", authorization=f"Bearer {fake}", other=fake
    )
    (seen,) = upstream.seen
    assert (answer, seen.target, seen.body) == ((200, b"ok"), "/v1/a%2Fb?x=%20", b"hi")
    assert (seen.headers["authorization"], seen.headers["other"]) == (f"Bearer {KEY}", fake)


def test_a_key_in_the_query_moves_to_a_header(client, upstream):
    send(client, f"/token/-/gemini/m?alt=sse&key={dummy('GEMINI_API_KEY')}")
    assert (upstream.seen[0].target, upstream.seen[0].headers["x-goog-api-key"]) == ("/m?alt=sse", KEY)


def test_the_upstream_is_fixed_and_no_redirect_is_followed(client, upstream):
    upstream.reply = lambda seen: (302, {"location": f"{upstream.url}/{KEY}"}, b"")
    client.request("GET", "/token/company/x", headers={"Host": "evil.test", "X-Auth": "mine"})
    response = client.getresponse()
    (seen,) = upstream.seen
    assert (response.status, response.headers["location"]) == (302, f"{upstream.url}/{'*' * len(KEY)}")
    assert (seen.headers["host"], seen.headers["x-auth"]) == (f"localhost:{upstream.port}", f"Key {KEY}")


@pytest.mark.parametrize(
    "target",
    [
        *("/company/x", "/wrong/company/x", "/token/companyx", "/token/company/../admin"),
        *("/token/company/%2e%2e/admin", "/token/company/%252e%252e/admin"),
        *("/token/-/openai/organization/admin_api_keys", "/token/-/openai/realtime/client_secrets"),
    ],
)
def test_refused_requests_never_reach_the_upstream(client, upstream, target):
    assert send(client, target, "POST", b"{}")[0] == 403
    assert upstream.seen == []


def test_a_chunk_arrives_before_the_next_is_sent_and_a_broken_stream_shows(client, upstream):
    arrived = threading.Event()

    def chunks():
        yield b"first\n"
        arrived.wait(30)
        raise ConnectionError

    upstream.reply = lambda seen: (200, {}, chunks())
    client.request("GET", "/token/company")
    response = client.getresponse()
    assert response.read(6) == b"first\n"
    arrived.set()
    with pytest.raises(http.client.IncompleteRead):
        response.read()


def test_plain_http_needs_the_token_and_an_allowed_host(client, upstream, tmp_path):
    assert send(client, f"http://allowed.test:{upstream.port}/x")[0] == 407
    assert send(client, "http://other.test/x", **TOKEN) == (
        403,
        b"shall: other.test is not in network.allow\n",
    )
    assert send(client, f"http://allowed.test:{upstream.port}/x", **TOKEN) == (200, b"ok")
    (seen,) = upstream.seen
    assert seen.headers["host"] == f"allowed.test:{upstream.port}"
    assert "proxy-authorization" not in seen.headers
    assert all(host in (tmp_path / "log").read_text() for host in ("allowed.test", "other.test"))


def test_a_tunnel_leads_to_an_allowed_host(client, upstream):
    client.set_tunnel("allowed.test", upstream.port, TOKEN)
    assert send(client, "/x") == (200, b"ok")


def test_a_tunnel_to_the_door_itself_reaches_the_routes(client):
    client.set_tunnel("127.0.0.1", client.port, TOKEN)
    assert send(client, "/token/company") == (200, b"ok")


@pytest.mark.parametrize(
    ("host", "headers", "status"), [("other.test", TOKEN, "403"), ("allowed.test", {}, "407")]
)
def test_other_tunnels_are_refused(client, upstream, host, headers, status):
    client.set_tunnel(host, upstream.port, headers)
    with pytest.raises(OSError, match=status):
        send(client, "/x")


def test_a_route_names_its_missing_secret():
    with pytest.raises(ShallError, match="shall config set TOKEN"):
        injected_routes([Injection(upstream="https://a.test", path="/a", headers={"A": "${TOKEN}"})], {})


@given(st.lists(st.sampled_from([KEY, KEY[:5], "s", "x\n"])), st.integers(1, 30))
def test_a_secret_is_blanked_wherever_the_chunks_break(parts, size):
    data, scrubber = "".join(parts).encode(), Scrubber((KEY,))
    passed = b"".join(scrubber.feed(data[at : at + size]) for at in range(0, len(data), size))
    assert passed + scrubber.rest() == data.replace(KEY.encode(), b"*" * len(KEY))


@pytest.mark.parametrize(
    "key", ["placeholder", "sk-no-key-required", "token-abc123", "sk-1234567890", "NOT_NEEDED"]
)
def test_a_key_that_is_a_word_is_blanked_in_errors_alone(connect, upstream, key):
    client = connect(OPENAI_API_KEY=key)
    upstream.reply = lambda seen: (int(seen.target[-3:]), {}, f'<input {key}="x">'.encode())
    assert key.encode() in send(client, "/token/-/openai/200")[1]
    assert key.encode() not in send(client, "/token/-/openai/401")[1]


@pytest.mark.parametrize("key", [KEY, "Xy7$kP2!q", "3f9a1c77be02", "AIzaSyDqwhVbnMkLopQrstuvWxyzAbcdEfghIjk"])
def test_a_real_key_is_blanked_in_a_compressed_answer_too(connect, upstream, key):
    upstream.reply = lambda seen: (200, {"content-encoding": "gzip"}, gzip.compress(key.encode()))
    answer = send(connect(OPENAI_API_KEY=key), "/token/-/openai/x", **{"Accept-Encoding": "gzip, br"})
    assert answer == (200, b"*" * len(key))


def test_failed_requests_are_logged(connect, upstream, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        client = connect(OPENAI_BASE_URL=f"http://127.0.0.1:{port}")
        upstream.reply = lambda seen: (503, {}, b"")
        assert [send(client, f"/token/{path}")[0] for path in ("-/openai/x", "company")] == [502, 503]
        tunnel = connect()
        tunnel.set_tunnel("allowed.test", port, TOKEN)
        with pytest.raises(OSError, match="502"):
            send(tunnel, "/x")
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert [line["via"] for line in lines] == ["/-/openai", "/company", "proxy"]
    assert lines[1]["failed"] == "HTTP 503"
    assert all(line["failed"] and not line["refused"] for line in lines)


def test_a_company_proxy_that_speaks_tls_carries_a_large_answer(connect, upstream, tmp_path):
    authority, tls = certify(["localhost"])
    (tmp_path / "ca.pem").write_text(authority)
    body, heads = bytes(range(256)) * 20_000, []

    def proxy(plain):
        with tls.wrap_socket(plain.dup(), server_side=True) as connection:
            heads.append(connection.recv(4096))
            connection.sendall(b"HTTP/1.0 200 Connection established\r\n\r\n")
            connection.recv(4096)
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n" + body)

    listener = socket.create_server(("127.0.0.1", 0))
    sockets.serve(listener, proxy)
    client = connect(
        tmp_path / "ca.pem", HTTPS_PROXY=f"https://me:word@localhost:{listener.getsockname()[1]}"
    )
    client.set_tunnel("allowed.test", 443, TOKEN)
    assert send(client, "/x") == (200, body)
    sockets.stop(listener)
    assert heads[0].startswith(b"CONNECT allowed.test:443 ")
    assert basic("me", "word").encode() in heads[0]
