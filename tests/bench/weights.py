"""Score the real model on the screenshots, through this product and by the original recipe."""

import base64
import json
import os
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress

from rigs.product import CLI, eventually
from unlimited_ocr.backends.model import launcher, markup

from .measuring import configure, server
from .screens import compare, images

PORTS = 11437, 11438
RECIPE = """--alias Unlimited-OCR --host 127.0.0.1 --temp 0 --repeat-penalty 1.2 --ctx-size 32768
--n-gpu-layers 99 --flash-attn on --cont-batching --parallel 1 --cache-type-k q4_0
--cache-type-v q4_0 --sleep-idle-seconds 10"""


@contextmanager
def _running(argv, port):
    def ready():
        if process.poll() is not None:
            sys.exit(f"{argv[0]} stopped. Its output is above.")
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
            return True
        return False

    with subprocess.Popen([*argv, "--port", str(port)], stdout=sys.stderr) as process:
        try:
            eventually(ready, timeout_s=7200)  # it may be downloading the model
            yield
        finally:
            process.kill()


def _by_the_recipe(path):
    url = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
    content = [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "text", "text": "Free OCR."},
    ]
    body = json.dumps({"messages": [{"role": "user", "content": content}], "max_tokens": 8192})
    endpoint = f"http://127.0.0.1:{PORTS[1]}/v1/chat/completions"
    with suppress(OSError), urllib.request.urlopen(endpoint, body.encode()) as response:
        reply = json.load(response)["choices"][0]["message"]["content"]
        return "\n".join(block.text for block in markup.parse(reply, None))
    return ""


def run(options):
    ours = launcher.command_line([])
    recipe = [*ours[: ours.index("--alias")], *RECIPE.split()]
    os.environ.pop("OCR_URL", None)
    configure(backends={"llama": {"url": f"http://127.0.0.1:{PORTS[0]}"}})
    # Each server sleeps while the other works, so that one GPU is enough.
    launched = [*CLI, "serve", "--sleep-idle-seconds", "10"]
    with _running(launched, PORTS[0]), _running(recipe, PORTS[1]), server() as client:

        def through(backend):
            def read(path):
                result = client.reply(client.start("ocr_image", target=path, backend=backend))[
                    "result"
                ]
                return "" if result["isError"] else result["content"][1]["text"]

            return read

        readers = {"llama": through("llama"), "original recipe": _by_the_recipe}
        compare(readers | {"auto": through("auto")}, images(options), rounds=1)
