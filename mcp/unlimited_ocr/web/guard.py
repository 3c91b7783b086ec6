"""Refuse URLs that lead to this machine or its network. A page may have told the model to try."""

import ipaddress
import socket
import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from ..config import Config, config_path
from ..connections import Deadline, ascii_host, port_of, proxy_for
from ..errors import OcrError, reason

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
MAX_URL_CHARS = 8192
LOOKUP_S = 10
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".corp", ".intranet")
_EMBEDDING = [
    ipaddress.IPv6Network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")
]
#: Older Pythons call these global.
_SPECIAL = [ipaddress.ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "fec0::/10")]


class RefusedError(OcrError):
    """The URL must not be fetched, by us or by anyone on our behalf."""


class Checked(NamedTuple):
    addresses: list[str]
    #: Whether the host is known to be on the public internet, so that others may hear of it.
    public: bool


def _unwrapped(address: Address) -> Address:
    if isinstance(address, ipaddress.IPv6Address):
        if int(address) > 1 and any(address in network for network in _EMBEDDING):
            return ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        return address.sixtofour or address
    return address


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    special = any(address in network for network in _SPECIAL)
    return address.is_global and not (address.is_multicast or address.is_reserved or special)


def judge(host: str, addresses: Sequence[str], allowed: Sequence[Network]) -> Checked:
    """Decide on a host from what it resolves to, which behind a proxy may be nothing."""
    parsed = [ipaddress.ip_address(address.partition("%")[0]) for address in addresses]
    name = f".{host.rstrip('.').lower()}"
    local_name = name.endswith(_LOCAL_SUFFIXES) or (name.count(".") == 1 and ":" not in name)
    refused = [
        a for a in parsed if not is_public(a) and not any(_unwrapped(a) in n for n in allowed)
    ]
    if refused or (local_name and not parsed):
        raise RefusedError(
            f"{host} is a private address{f' ({refused[0]})' if refused else ''}, and is refused. "
            "Behind a fake-IP proxy, the user can add its range to web.ssrf.allowRanges."
        )
    return Checked(list(addresses), bool(parsed) and not local_name and all(map(is_public, parsed)))


def split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or len(url) > MAX_URL_CHARS:
            raise ValueError(
                f"only http and https URLs of up to {MAX_URL_CHARS} characters are read"
            )
        if "@" in parts.netloc:
            raise ValueError("it holds a user name or password")
        if any(char in parts.netloc for char in "\\% "):
            raise ValueError("its host is malformed")
        port_of(parts)
        ascii_host(parts)
    except ValueError as error:
        raise RefusedError(f"the URL is refused: {error}. Pass a plain web address.") from error
    return parts


def check(url: str, config: Config, deadline: Deadline) -> Checked:
    parts = split(url)
    host = ascii_host(parts)
    lookup = partial(socket.getaddrinfo, host, port_of(parts), type=socket.SOCK_STREAM)
    soon = deadline._replace(until=min(deadline.until, time.monotonic() + LOOKUP_S))
    try:
        addresses = list(dict.fromkeys(str(found[4][0]) for found in soon.wait_for(lookup)))
    except OSError as error:
        if not proxy_for(parts):
            raise RefusedError(
                f"{host} cannot be found ({reason(error)}). Check the URL."
            ) from error
        addresses = []
    return judge(host, addresses, _allowed(config))


def _allowed(config: Config) -> list[Network]:
    try:
        ranges = config.web.get("ssrf", {}).get("allowRanges", ())
        return [ipaddress.ip_network(text, strict=False) for text in ranges]
    except ValueError as error:
        raise RefusedError(
            f"{config_path()}: web.ssrf.allowRanges: {error}. Correct it."
        ) from error
