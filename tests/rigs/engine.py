"""A `command` backend that reads the label of an image from `labelled`, and obeys some labels."""

import json
import os
import struct
import sys
import time
import zlib


def labelled(label, size=(40, 20), alpha=False):
    """Return a valid PNG that carries the label."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    rows = (b"\0" + b"\x80" * size[0] * (1 + alpha)) * size[1]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (
            chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 8, 4 * alpha, 0, 0, 0)),
            chunk(b"tEXt", b"Label\0" + label.encode() + b"\0"),
            chunk(b"IDAT", zlib.compress(rows)),
            chunk(b"IEND", b""),
        )
    )


def label_of(data):
    return data.partition(b"Label\0")[2].partition(b"\0")[0].decode()


def _answer(label):
    if label == "crash":
        sys.exit("out of ideas")
    if label == "noise":
        print("loading...\n[]", flush=True)
        sys.stderr.write("x" * 2**20)
    if label.startswith("sleep "):
        time.sleep(float(label.split()[1]))
    if label.startswith("{"):
        return json.loads(label)
    return {"ok": True, "result": {"text": str(os.getpid()) if label == "pid" else label}}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        with open(request["imagePath"], "rb") as file:
            print(json.dumps({"id": request["id"], **_answer(label_of(file.read()))}), flush=True)
