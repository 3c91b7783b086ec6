"""HTTP requests that can be cancelled, and that end at a deadline however slowly bytes arrive."""

import base64
import http.client
import io
import ipaddress
import socket
import ssl
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit

from .call import Call, Task

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


CONNECT_S = 10
#: The longest that a cancellation or a deadline goes unnoticed.
TURN_S = 0.05
CHUNK_BYTES = 65536
_AS_TYPED = "%/:=&?~+!$,;'@()*[]"
#: Everything that a request can fail with. At the deadline it is `TimeoutError`.
FAILURES = (OSError, http.client.HTTPException, ValueError)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def proxy_for(url: SplitResult) -> SplitResult | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or is_loopback(url.hostname) or urllib.request.proxy_bypass(url.netloc):
        return None
    return urlsplit(proxy if "://" in proxy else f"http://{proxy}")


def ascii_host(url: SplitResult) -> str:
    return (url.hostname or "").encode("idna").decode()


def port_of(url: SplitResult) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


class Deadline(NamedTuple):
    """Ends a wait when the call is cancelled, or at the monotonic time `until`."""

    call: Call
    until: float

    def check(self) -> None:
        self.call.check()
        if time.monotonic() >= self.until:
            raise TimeoutError("timed out")

    def allows(self, pause_s: float) -> bool:
        return time.monotonic() + pause_s <= self.until

    def wait_for[R](self, work: Callable[[], R]) -> R:
        """For a step that nothing interrupts, such as looking a name up. It may be left running."""
        task = Task(work).start()
        while not task.wait(time.monotonic() + TURN_S):
            self.check()
        return task.result()


class _Stream(io.RawIOBase):
    """A socket as `http.client` uses it, which waits in short turns and checks between them.

    Shutting the socket down from another thread would not do: on Windows that wakes no `recv`.
    """

    def __init__(self, opened: socket.socket, deadline: Deadline) -> None:
        opened.settimeout(TURN_S)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket, self._deadline = opened, deadline

    def _in_turns[R](self, step: Callable[[], R]) -> R:
        while True:
            self._deadline.check()
            with suppress(TimeoutError):
                return step()

    def start_tls(self, host: str) -> None:
        self.socket = _tls().wrap_socket(
            self.socket, server_hostname=host, do_handshake_on_connect=False
        )
        self._in_turns(self.socket.do_handshake)

    def sendall(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._in_turns(partial(self.socket.send, rest[:CHUNK_BYTES])) :]

    def readinto(self, buffer: WriteableBuffer) -> int:
        return self._in_turns(partial(self.socket.recv_into, buffer))

    def readable(self) -> bool:
        return True

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def close(self) -> None:
        """`http.client` closes its socket while the response is still to be read."""


@contextmanager
def exchange(
    url: str,
    call: Call,
    until: float,
    headers: dict[str, str],
    body: bytes | None = None,
    addresses: Sequence[str] = (),
) -> Iterator[http.client.HTTPResponse]:
    """GET the URL, or POST `body` to it. Redirects are not followed.

    If there are `addresses` and no proxy, the name is not resolved again: one of them is used.
    """
    parts, deadline = urlsplit(url), Deadline(call, until)
    host, proxy = ascii_host(parts), proxy_for(parts)
    if proxy and proxy.scheme != "http":
        raise OSError(f"{proxy.scheme} proxies are not supported; set an http:// one")
    places = [ascii_host(proxy)] if proxy else addresses or [host]
    stream = _Stream(deadline.wait_for(lambda: _connect(places, port_of(proxy or parts))), deadline)
    bracketed = f"[{host}]" if ":" in host else host
    authority = f"{bracketed}:{parts.port}" if parts.port else bracketed
    target = quote((parts.path or "/") + (parts.query and f"?{parts.query}"), safe=_AS_TYPED)
    try:
        if parts.scheme == "https":
            if proxy:
                _tunnel(stream, f"{bracketed}:{port_of(parts)}", proxy)
            stream.start_tls(host)
        elif proxy:
            target, headers = f"http://{authority}{target}", headers | _login(proxy)
        method = "GET" if body is None else "POST"
        with _request(stream, method, target, {"Host": authority, **headers}, body) as response:
            yield response
    finally:
        stream.socket.close()


def _connect(places: Sequence[str], port: int) -> socket.socket:
    for place in places[:-1]:
        with suppress(OSError):
            return socket.create_connection((place, port), CONNECT_S)
    return socket.create_connection((places[-1], port), CONNECT_S)


def _request(
    stream: _Stream, method: str, target: str, headers: dict[str, str], body: bytes | None = None
) -> http.client.HTTPResponse:
    connection = http.client.HTTPConnection("")
    connection.sock = stream
    with suppress(ConnectionError):  # refused before the end of the body, with a reason to read
        connection.request(method, target, body, headers)
    return connection.getresponse()


def _tunnel(stream: _Stream, authority: str, proxy: SplitResult) -> None:
    with _request(stream, "CONNECT", authority, {"Host": authority, **_login(proxy)}) as response:
        if response.status != 200:
            raise OSError(f"the proxy answered {response.status}")


def _login(proxy: SplitResult) -> dict[str, str]:
    if not proxy.username:
        return {}
    pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return {"Proxy-Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
