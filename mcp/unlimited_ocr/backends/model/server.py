"""Speak to the model's server: find out what it is, and stream one reply from it."""

import json
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPResponse
from urllib.parse import urlsplit

from ...call import Call
from ...config import Settings
from ...connections import FAILURES, exchange, is_loopback
from ...errors import OcrError, UnavailableError, reason
from ...launch import command
from ...schema import Json
from .launcher import stored_key

PROBE_S = 10
MAX_LINE_BYTES = 2**22
#: Parts of the server's messages. Several of the client's mistakes come with status 500.
_REMEDIES = {
    "failed to load image": "The image is damaged, or of a kind it cannot decode: save it as PNG.",
    "not supported - hint": "Start it with the model's projector (OCR_MMPROJ).",
    "does not support multimodal": "Start it with the model's projector (OCR_MMPROJ).",
    "context size": "Start it with a larger --ctx-size, or a smaller --parallel.",
    "failed to tokenize": "Start it without --chat-template.",
    "failed to parse input": "The model wrote invalid text: try a region, or backend rapidocr.",
    "loading model": "Try again when it has loaded.",
}


@dataclass(frozen=True)
class ServerInfo:
    #: llama.cpp, vllm or openai.
    kind: str
    vision: bool | None = None
    slots: int = 1
    loading: bool = False
    sleeping: bool = False
    #: Stands for the image in a prompt to llama-server's own endpoint.
    marker: str | None = None
    build: str = ""


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        url = settings["url"].strip().rstrip("/")
        url = url if "://" in url else f"http://{url}"
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise UnavailableError(
                f"The model's URL is malformed: {error}. Check OCR_URL."
            ) from error
        path = parts.path.removesuffix("/chat/completions")
        api = path if path and (path != parts.path or "/v" in path) else f"{path}/v1"
        self._local = is_loopback(parts.hostname)
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self.chat_url = parts._replace(path=f"{api}/chat/completions").geturl()
        self._models_url = f"{self.name}{api}/models"
        self.root = self.name + api.removesuffix("/v1")

    @contextmanager
    def _open(
        self, url: str, call: Call, until: float, body: Json | None = None
    ) -> Iterator[HTTPResponse]:
        key = (self._settings.get("apiKey") or (stored_key() if self._local else "")).strip()
        if not (key.isascii() and key.isprintable()):
            raise UnavailableError(
                "The API key has a character that no key has. Check OCR_API_KEY."
            )
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        data = None if body is None else json.dumps(body).encode()
        answered = False
        try:
            with exchange(url, call, until, headers, data) as response:
                answered = True
                if response.status == 401:
                    raise UnavailableError(
                        f"The server at {self.name} refused the API key. Set OCR_API_KEY to its "
                        f"key, or start it with: {command('serve')}"
                    )
                yield response
        except FAILURES as error:
            if body and isinstance(error, TimeoutError):
                raise OcrError(
                    "The model took too long. Raise timeoutMs in config.json."
                ) from error
            if answered:
                raise self._broke_off() from error
            raise UnavailableError(
                f"No server answers at {self.name} ({reason(error)}). Check OCR_URL, use backend "
                f"rapidocr, or start one with: {command('serve')}"
            ) from error

    def _broke_off(self) -> OcrError:
        return OcrError(
            f"The server at {self.name} stopped in mid-reply. Check its log and restart it."
        )

    def _get(self, url: str, call: Call) -> tuple[int, Json]:
        with self._open(url, call, time.monotonic() + PROBE_S) as response:
            return response.status, _object(response.read(MAX_LINE_BYTES))

    def info(self, call: Call) -> ServerInfo:
        """Neither of these requests wakes a server that is asleep."""
        if (kind := self._settings.get("server", "llama.cpp")) != "llama.cpp":
            return ServerInfo(kind)
        status, props = self._get(f"{self.root}/props", call)
        if status == 503:
            return ServerInfo(kind, loading=True)
        if isinstance(props.get("modalities"), dict):
            return ServerInfo(
                kind,
                bool(props["modalities"].get("vision")),
                props.get("total_slots") or 1,
                sleeping=bool(props.get("is_sleeping")),
                marker=props.get("media_marker"),
                build=str(props.get("build_info", "")),
            )
        listing = json.dumps(self._get(self._models_url, call)[1])
        kind = self._settings.get("server", "vllm" if '"owned_by": "vllm"' in listing else "openai")
        return ServerInfo(kind, vision='"multimodal"' in listing or None)

    def stream(
        self, url: str, body: Json, call: Call, until: float
    ) -> Generator[tuple[str, str | None]]:
        """Yield each piece of text, with the reason for stopping once there is one."""
        finished = False
        while True:
            with self._open(url, call, until, body) as response:
                if response.status == 200:
                    for event in events(iter(lambda: response.readline(MAX_LINE_BYTES), b"")):
                        if "error" in event:
                            raise self.refusal(event)
                        text, finish = _piece(event)
                        finished |= bool(finish)
                        yield text, finish
                    break
                answer = _object(response.read(MAX_LINE_BYTES))
                if response.status != 503 or time.monotonic() + 1 > until:
                    raise self.refusal(answer, response.status)
            call.progress("Waiting for the model to load")
            call.sleep(0.25)
        if not finished:
            raise self._broke_off()

    def refusal(self, answer: Json, status: int | None = None) -> OcrError:
        error = answer.get("error", answer)
        message = str(error.get("message", "") if isinstance(error, dict) else error)[:300]
        if key := self._settings.get("apiKey"):
            message = message.replace(key, "[key]")
        fallback = "Check OCR_URL and the model's name." if status == 404 else "Check its log."
        remedy = next((fix for sign, fix in _REMEDIES.items() if sign in message.lower()), fallback)
        return OcrError(
            f"The server at {self.name} said: {message or f'status {status}'}. {remedy}"
        )


def events(lines: Iterable[bytes]) -> Iterator[Json]:
    """Yield the JSON objects of a stream of server-sent events."""
    data: list[bytes] = []
    for line in lines:
        if line.startswith(b"data:"):
            data.append(line[5:].strip())
        elif data and not line.strip():
            if data == [b"[DONE]"]:
                return
            # An event that cannot be read held some of the text, so the reply is not whole.
            yield _object(b"\n".join(data)) or {"error": "an event that is not JSON"}
            data = []
    if last := _object(b"\n".join(data)):
        yield last


def _object(data: bytes) -> Json:
    try:
        value = json.loads(data.decode(errors="replace"))
    except ValueError, RecursionError:
        return {}
    return value if isinstance(value, dict) else {}


def _piece(event: Json) -> tuple[str, str | None]:
    if "choices" not in event:  # llama-server's own endpoint
        finish = "length" if event.get("stop_type") == "limit" or event.get("truncated") else "stop"
        return str(event.get("content") or ""), finish if event.get("stop") else None
    choice = (event["choices"] or [{}])[0]
    return str((choice.get("delta") or {}).get("content") or ""), choice.get("finish_reason")
