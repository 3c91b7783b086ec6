"""Deadlines, cancelling, TLS and proxies, on loopback."""

import socket
import ssl
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from unlimited_ocr import connections
from unlimited_ocr.call import Call
from unlimited_ocr.errors import CancelledError


@pytest.fixture(params=["http", "https"])
def silent_url(request, monkeypatch):
    """A server that never answers, where `shutdown` wakes nobody, as on Windows."""
    monkeypatch.setattr(socket.socket, "shutdown", lambda *arguments: None)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"{request.param}://127.0.0.1:{listener.getsockname()[1]}"


def outcome(url, call, until, body=None, **options):
    ended = []

    def request():
        try:
            with connections.exchange(url, call, until, {}, body, **options) as response:
                ended.append(response.read())
        except Exception as error:
            ended.append(type(error))

    thread = threading.Thread(target=request, daemon=True)
    thread.start()
    thread.join(20)
    return ended


@pytest.mark.parametrize("size", [0, 2**25], ids=["reading", "sending"])
def test_a_deadline_ends_a_blocked_request(silent_url, size):
    assert outcome(silent_url, Call(), time.monotonic() + 0.2, bytes(size)) == [TimeoutError]


def test_cancelling_ends_a_blocked_request(silent_url):
    call = Call()
    threading.Timer(0.2, call.cancel).start()
    assert outcome(silent_url, call, time.monotonic() + 600) == [CancelledError]


@pytest.fixture
def secure(serve, need, monkeypatch):
    """A server for site.test, whose certificate is trusted."""
    make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out site.pem -subj /CN=site.test"
    names = ["-addext", "subjectAltName=DNS:site.test"]
    subprocess.run([need("openssl"), *make.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("site.pem", "key.pem")
    site = serve(lambda request: time.sleep(0.2) or f"{request.headers['Host']} {request.body}")
    accept = site.socket.accept
    site.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("", 0))
    monkeypatch.setattr(connections, "_tls", lambda: ssl.create_default_context(cafile="site.pem"))
    return site


def test_tls_checks_the_name_and_outlasts_a_pause(secure):
    def ask(host):
        url, until = f"https://{host}:{secure.server_port}/", time.monotonic() + 60
        return outcome(url, Call(), until, b" " * 2**22 + b"7", addresses=["127.0.0.1"])

    assert ask("site.test") == [f"site.test:{secure.server_port} 7".encode()]
    assert ask("other.test") == [ssl.SSLCertVerificationError]


def test_tls_goes_through_a_proxys_tunnel(secure, monkeypatch):
    heard = []

    def copy(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def tunnel():
        with proxy.accept()[0] as near, socket.create_connection(secure.server_address) as far:
            heard.append(near.recv(4096))
            near.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            threading.Thread(target=copy, args=(near, far), daemon=True).start()
            copy(far, near)

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=tunnel, daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://me:pw@127.0.0.1:{proxy.getsockname()[1]}")
        assert outcome("https://site.test/", Call(), time.monotonic() + 60) == [b"site.test None"]
    assert heard[0].startswith(b"CONNECT site.test:443 ")
    assert b"Proxy-Authorization: Basic bWU6cHc=" in heard[0]
