"""What the `llama` client costs: image tokens, time around a page, and the loop guard."""

import base64
import io
import textwrap
import time
from statistics import median

from PIL import Image

from rigs.drawing import picture
from rigs.loopback import chat_stream
from rigs.model_server import ModelServer
from unlimited_ocr.backends.model.loops import LoopGuard

from .measuring import configure, medians, server, table, timed
from .scans import prose

PAGE_S = 2.5


def image_tokens(width, height, most_tiles=32):
    """Apply llama.cpp's rule: the grid nearest in shape, and the larger of two if it is filled."""
    if max(width, height) <= 640:
        return 273
    grids = [(c, r) for c in range(1, 33) for r in range(1, 33) if 2 <= c * r <= most_tiles]
    best, least = None, float("inf")
    for columns, rows in sorted(grids, key=lambda grid: grid[0] * grid[1]):
        miss = abs(width / height - columns / rows)
        if miss < least or (miss == least and width * height > 0.5 * 640**2 * columns * rows):
            best, least = (columns, rows), miss
    return 273 + best[1] * (100 * best[0] + 10)


def run(options):
    text = textwrap.fill(prose(3, 400), 120)
    picture(text, (1920, 1080)).save("page.png")
    reply, spent = f"<|det|>text [10, 10, 990, 990]<|/det|>{text}", []

    def tokens():
        start, pieces = time.perf_counter(), [reply[i : i + 4] for i in range(0, len(reply), 4)]
        for number, piece in enumerate(pieces, 1):
            time.sleep(max(start + PAGE_S * number / len(pieces) - time.perf_counter(), 0))
            yield piece
        spent.append(time.perf_counter() - start)

    stand_in = ModelServer(lambda request: chat_stream(tokens()))
    configure(backends={"llama": {"url": stand_in.url}})
    with server() as client:
        added = [timed(lambda: client.ocr("page.png"))[0] - spent[-1] for _ in range(6)]
    stand_in.close()
    url = stand_in.posts()[0]["messages"][0]["content"][0]["image_url"]["url"]
    ours = image_tokens(*Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size)
    raw = image_tokens(1920, 1080)
    table(("Image tokens, 1920x1080", "sent raw", "ratio"), (ours, raw, raw / ours))
    table(
        (f"Added to a {PAGE_S} s page", "ms", "share"),
        *(
            (name, s * 1000, f"{s / PAGE_S:.1%}")
            for name, s in (("warm", median(added[1:])), ("cold", added[0]))
        ),
    )

    def guard(text):
        watching = LoopGuard()
        assert all(watching.feed(text[i : i + 4]) is None for i in range(0, len(text), 4))

    texts = [prose(1, words) for words in (500, 5000, 40_000)]
    seconds = medians(*(lambda text=text: guard(text) for text in texts))
    table(
        ("Loop guard, characters", "µs each"),
        *((len(t), s / len(t) * 1e6) for t, s in zip(texts, seconds)),
    )
