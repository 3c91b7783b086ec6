"""Answer requests, one at a time, until the input ends.

A request is a JSON line, then as many bytes of content as its `bytes` says; or `path` names the
content. The reply is a JSON line, as in the protocol of the `command` backend, whose `result` has
the method's `value`, or the `crash` that the core is to log.
"""

from __future__ import annotations

import gc
import json
import os
import queue
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from .errors import InputError
from .methods import find_method

if TYPE_CHECKING:
    from unlimited_ocr.schema import Json


class Request(NamedTuple):
    id: str
    method: str
    content: bytes | Path
    arguments: Json


def serve() -> None:
    # Libraries print, and on Windows some hang as they load while descriptor 0 is being read.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # A thread that returns from the recogniser should not wait long for the interpreter.
    sys.setswitchinterval(2e-4)
    gc.set_threshold(50_000)  # a page makes many small objects, and no cycles
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(source, requests), daemon=True).start()
    while True:
        sink.write(json.dumps(_answer(requests.get())).encode() + b"\n")
        sink.flush()


def _listen(source: BinaryIO, requests: queue.SimpleQueue[Request]) -> None:
    """Exit at the end of input even in mid-request: the core is gone."""
    try:
        while line := source.readline():
            head = json.loads(line)
            content = Path(head["path"]) if head["path"] else source.read(head["bytes"])
            requests.put(Request(head["id"], head["method"], content, head["arguments"]))
    finally:
        os._exit(0)


def _answer(request: Request) -> Json:
    error: Json
    try:
        value = find_method(request.method)(request.content, **request.arguments)
        return {"id": request.id, "ok": True, "result": {"value": value}}
    except InputError as refusal:
        error = {"message": str(refusal)}
    except ImportError as missing:
        error = {"message": f"The worker lacks a package ({missing}).", "unavailable": True}
    except MemoryError:
        error = {"message": "there is not enough memory. Read a region or fewer pages."}
    except Exception as bug:
        import traceback

        frames = traceback.format_tb(bug.__traceback__)
        crash = {"kind": type(bug).__name__, "message": str(bug), "frames": frames}
        return {"id": request.id, "ok": True, "result": {"crash": crash}}
    return {"id": request.id, "ok": False, "error": error}
