"""MCP as a function from message to reply. It does no I/O and knows nothing of OCR.

A request that names its protocol version in `_meta` is answered in the 2026 shape, any other in
the older one. Clients reject a mixture, and one process may be asked for both.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from .. import __version__
from ..call import Call
from ..schema import Json

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
MODERN_VERSION = "2026-07-28"
META = "io.modelcontextprotocol/"
SERVER_INFO = {"name": "unlimited-ocr", "version": __version__}
PARSE_ERROR, BAD_REQUEST, NO_METHOD, BAD_PARAMS = -32700, -32600, -32601, -32602
INTERNAL_ERROR, BAD_VERSION = -32603, -32022


class Request(NamedTuple):
    params: Json
    meta: Json
    #: The client's `name` and `version`, as far as it gave them.
    client: Json
    call: Call


class Toolbox(Protocol):
    instructions: str

    def describe(self) -> list[Json]: ...

    def run(self, name: str, arguments: Json, request: Request) -> Json | None:
        """Return the result, or None if there is no such tool."""


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        self.body = {"code": code, "message": message} | ({"data": data} if data else {})


def error_reply(identifier: Any, error: ProtocolError) -> Json:
    return {"jsonrpc": "2.0", "id": identifier, "error": error.body}


def is_identifier(value: Any) -> bool:
    return type(value) in (str, int)


def member(value: Any, key: str) -> Json:
    """Return the object under `key`, or an empty one."""
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


class Dispatcher:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._client: Json = {}
        self._methods: dict[str, Callable[[Request], Json]] = {
            "initialize": self._initialize,
            "server/discover": self._discover,
            "ping": lambda request: {},
            "tools/list": lambda request: {"tools": toolbox.describe()},
            "tools/call": self._call_tool,
        }

    def answer(self, message: Any, call: Call) -> Json | None:
        """Return the reply, or None for a notification or a response."""
        if not isinstance(message, dict):
            return error_reply(None, ProtocolError(BAD_REQUEST, "A request must be an object"))
        method, identifier = message.get("method"), message.get("id")
        if isinstance(method, str) and "id" not in message:
            return None
        if method is None and ("result" in message or "error" in message):
            return None
        if not (isinstance(method, str) and is_identifier(identifier)):
            error = ProtocolError(BAD_REQUEST, "A request needs a method and an id")
            return error_reply(identifier if is_identifier(identifier) else None, error)
        try:
            result = self._result(method, message.get("params"), call)
        except ProtocolError as error:
            return error_reply(identifier, error)
        return {"jsonrpc": "2.0", "id": identifier, "result": result}

    def _result(self, method: str, params: Any, call: Call) -> Json:
        if not isinstance(params, (dict, type(None))):
            raise ProtocolError(BAD_PARAMS, "params must be an object")
        meta = member(params, "_meta")
        modern = META + "protocolVersion" in meta
        if modern:
            _check_modern(meta)
        if method not in self._methods or (method == "server/discover" and not modern):
            raise ProtocolError(NO_METHOD, f"Unknown method: {method[:100]}")
        client = member(meta, META + "clientInfo") or self._client
        result = self._methods[method](Request(params or {}, meta, client, call))
        if not modern:
            return result
        if method in ("server/discover", "tools/list"):
            result |= {"ttlMs": 0, "cacheScope": "private"}
        return result | {"resultType": "complete", "_meta": {META + "serverInfo": SERVER_INFO}}

    def _offer(self) -> Json:
        return {"capabilities": {"tools": {}}, "instructions": self._toolbox.instructions}

    def _initialize(self, request: Request) -> Json:
        self._client = member(request.params, "clientInfo")
        asked = request.params.get("protocolVersion")
        version = asked if asked in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
        return {"protocolVersion": version, "serverInfo": SERVER_INFO, **self._offer()}

    def _discover(self, request: Request) -> Json:
        return {"supportedVersions": [MODERN_VERSION, *HANDSHAKE_VERSIONS], **self._offer()}

    def _call_tool(self, request: Request) -> Json:
        name, arguments = request.params.get("name"), request.params.get("arguments")
        if not isinstance(name, str) or not isinstance(arguments, (dict, type(None))):
            raise ProtocolError(BAD_PARAMS, "A call needs a name, and an object as its arguments")
        result = self._toolbox.run(name, arguments or {}, request)
        if result is None:
            raise ProtocolError(BAD_PARAMS, f"Unknown tool: {name[:100]}")
        return result


def _check_modern(meta: Json) -> None:
    version = meta[META + "protocolVersion"]
    if version != MODERN_VERSION:
        data = {"supported": [MODERN_VERSION, *HANDSHAKE_VERSIONS], "requested": str(version)}
        raise ProtocolError(BAD_VERSION, "Unsupported protocol version", data)
    if not isinstance(meta.get(META + "clientCapabilities"), dict):
        raise ProtocolError(BAD_PARAMS, f"_meta lacks {META}clientCapabilities")
