"""HTTP requests that can be cancelled, and that end at a deadline however slowly bytes arrive."""

from __future__ import annotations

import base64
import functools
import http.client
import ipaddress
import socket
import ssl
import threading
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from urllib.parse import SplitResult, quote, unquote, urlsplit

from .call import Call

CONNECT_S = 10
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


def port_of(url: SplitResult) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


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
    parts = urlsplit(url)
    proxy = proxy_for(parts)
    handles: list[socket.socket] = []

    def hang_up() -> None:
        for handle in handles:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

    def connect(place: tuple[str, int], *ignored: object) -> socket.socket:
        *others, last = [place[0]] if proxy or not addresses else addresses
        for address in [*others, last]:
            wait_s = max(min(until - time.monotonic(), CONNECT_S), 0.01)
            try:
                opened = socket.create_connection((address, place[1]), wait_s)
                break
            except OSError:
                if address == last:
                    raise
        opened.settimeout(None)
        handles.append(opened.dup())  # TLS takes the original over
        _check(call, until)
        return opened

    connection, target, extra = _route(parts, proxy)
    connection._create_connection = connect  # type: ignore[attr-defined]
    alarm = threading.Timer(until - time.monotonic(), hang_up)
    alarm.daemon = True
    alarm.start()
    try:
        with call.on_cancel(hang_up):
            with suppress(BrokenPipeError, ConnectionResetError):  # refused early, with a reason
                connection.request("GET" if body is None else "POST", target, body, headers | extra)
            with connection.getresponse() as response:
                yield response
    except FAILURES:
        _check(call, until)
        raise
    else:
        _check(call, until)  # hanging up looks like the end of the body
    finally:
        alarm.cancel()
        connection.close()
        for handle in handles:
            handle.close()


def _check(call: Call, until: float) -> None:
    call.check()
    if time.monotonic() >= until:
        raise TimeoutError("timed out")


def _route(
    url: SplitResult, proxy: SplitResult | None
) -> tuple[http.client.HTTPConnection, str, dict[str, str]]:
    """Return the connection, the request's target, and the headers that a proxy needs."""
    host = (url.hostname or "").encode("idna").decode()
    target = quote((url.path or "/") + (url.query and f"?{url.query}"), safe="%/:=&?~+!$,;'@()*[]")
    if proxy and proxy.scheme != "http":
        raise OSError(f"{proxy.scheme} proxies are not supported; set an http:// one")
    place = (proxy.hostname or "", port_of(proxy)) if proxy else (host, port_of(url))
    login = {}
    if proxy and proxy.username:
        pair = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
        login["Proxy-Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
    if url.scheme == "https":
        connection = http.client.HTTPSConnection(*place, context=_tls())
        if proxy:
            connection.set_tunnel(host, port_of(url), login)
        return connection, target, {}
    origin = f"http://{url.netloc.rpartition('@')[2].encode('idna').decode()}" if proxy else ""
    return http.client.HTTPConnection(*place), origin + target, login
