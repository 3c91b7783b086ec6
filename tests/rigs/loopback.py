"""An HTTP server on loopback whose answers a test writes."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    path: str
    headers: object
    body: object


class Loopback(ThreadingHTTPServer):
    """`answer(request)` returns a body, or (status, body), or (status, body, headers).

    A body is bytes, text (HTML), JSON, or an iterator of bytes to stream.
    """

    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.seen = answer, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def posts(self):
        return [request.body for request in self.seen if request.body is not None]

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Seen(self.path, self.headers, json.loads(data) if data else None)
        self.server.seen.append(request)
        answer = self.server.answer(request)
        status, body, headers = (
            (*answer, {})[:3] if isinstance(answer, tuple) else (200, answer, {})
        )
        kind = "text/event-stream"
        if isinstance(body, (dict, list)):
            kind, body = "application/json", json.dumps(body).encode()
        elif isinstance(body, (str, bytes)):
            kind, body = "text/html", body.encode() if isinstance(body, str) else body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": kind, **length, **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_CONNECT = do_GET


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def event(value):
    return f"data: {json.dumps(value)}\n\n".encode()


def chat_stream(deltas, finish="stop"):
    """Stream a chat completion. Without `finish` it ends as a server that died does."""
    for delta in deltas:
        delta = {"content": delta} if isinstance(delta, str) else delta
        yield event({"id": "x", "choices": [{"index": 0, "delta": delta, "finish_reason": None}]})
    if finish:
        yield event({"id": "x", "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
        yield b"data: [DONE]\n\n"
