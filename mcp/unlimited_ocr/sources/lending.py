"""Share a posted image, as it was before opencode shrank it, without writing it to disk.

Only the plugin's server is given those pixels. It keeps them in memory, and lends them over
loopback to the MCP server and the command line, which have only the shrunk copy. For each image, a
ticket in the state folder, named by the copy's digest, has the port, a random token that must be
sent, and the digest of what must come back.
"""

import hashlib
import json
import os
import socket
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..call import Task
from ..home import home, private_folder, write_atomically

FOLDER = "lent"
#: Past this, the oldest are dropped. It is some hundreds of screenshots.
MAX_LENT_BYTES = 256 * 2**20
TOKEN_BYTES = 32
WAIT_S = 5
#: A ticket this old was left by a server that was killed.
ABANDONED_S = 30 * 86_400


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Lender:
    def __init__(self) -> None:
        #: By token, oldest first: the ticket and the image.
        self._lent: dict[bytes, tuple[Path, bytes]] = {}
        self._listener: socket.socket | None = None
        self._lock = threading.Lock()

    def lend(self, copy: bytes, original: bytes) -> None:
        with self._lock:
            if not self._listener:
                self._listener = socket.create_server(("127.0.0.1", 0))
                Task(partial(self._serve, self._listener)).start()
                _remove_abandoned()
            token, path = os.urandom(TOKEN_BYTES), private_folder(FOLDER) / digest_of(copy)
            self._lent = {other: pair for other, pair in self._lent.items() if pair[0] != path}
            self._lent[token] = path, original
            ticket = [self._listener.getsockname()[1], token.hex(), digest_of(original)]
            write_atomically(path, json.dumps(ticket).encode(), 0o600)
            while sum(len(data) for _, data in self._lent.values()) > MAX_LENT_BYTES:
                self._withdraw(next(iter(self._lent)))

    def close(self) -> None:
        with self._lock:
            for token in list(self._lent):
                self._withdraw(token)

    def _withdraw(self, token: bytes) -> None:
        path, _ = self._lent.pop(token)
        with suppress(OSError):
            if token.hex() in path.read_text():  # another server may have lent the same image
                path.unlink()

    def _serve(self, listener: socket.socket) -> None:
        while True:
            with suppress(ConnectionError):
                Task(partial(self._answer, listener.accept()[0])).start()

    def _answer(self, connection: socket.socket) -> None:
        connection.settimeout(WAIT_S)
        with connection, connection.makefile("rb") as stream:
            if pair := self._lent.get(stream.read(TOKEN_BYTES)):
                connection.sendall(pair[1])


def borrow(copy: bytes) -> bytes | None:
    """Return the image that `copy` was made from, if a running server has it."""
    with suppress(OSError, ValueError):
        port, token, digest = json.loads((home() / FOLDER / digest_of(copy)).read_bytes())
        with socket.create_connection(("127.0.0.1", port), WAIT_S) as connection:
            connection.sendall(bytes.fromhex(token))
            original = b"".join(iter(partial(connection.recv, 2**20), b""))
        if digest_of(original) == digest:
            return original
    return None


def _remove_abandoned() -> None:
    for path in (home() / FOLDER).glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED_S:
                path.unlink()
