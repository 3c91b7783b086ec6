"""Start llama-server with the flags that suit Unlimited-OCR."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise

from ...errors import OcrError, reason
from ...home import create, home, private_folder, writing

REPOSITORY = "sabafallah/Unlimited-OCR-GGUF"
#: Left to choose, llama-server takes a quantised projector, which is reported to read worse.
PROJECTOR = "mmproj-unlimited-ocr-bf16.gguf"
#: Its flag has been renamed, and a build refuses a flag that it lacks, but not a variable.
NO_WEB_PAGE = {"LLAMA_ARG_UI": "false"}
FLAGS = {
    "--alias": "Unlimited-OCR",
    "--host": "127.0.0.1",
    "--port": "11436",
    "--special": "",
    "--temp": "0",
    "--ctx-size": "16384",
    "--parallel": "1",
    "--flash-attn": "off",
    "--cache-ram": "0",
    "--sleep-idle-seconds": "300",
    "--n-gpu-layers": "99",
}
_MODEL_FLAGS = {"-m", "--model", "-hf", "-hfr", "--hf-repo", "-mu", "--model-url"}
_PROJECTOR_FLAGS = {"-mm", "--mmproj", "-mmu", "--mmproj-url"}


def stored_key() -> str:
    try:
        return (home() / "api-key").read_text().strip()
    except OSError:
        return ""


def _key() -> str:
    """Without a key, any web page could use the server: its CORS policy allows every origin."""
    if given := os.environ.get("LLAMA_API_KEY") or os.environ.get("OCR_API_KEY"):
        return given
    path = private_folder() / "api-key"
    with writing(path), suppress(FileExistsError):
        if not stored_key():
            path.unlink(missing_ok=True)
        create(path, os.urandom(24).hex().encode(), 0o600)
    return stored_key()


def _projector_url() -> str:
    """It comes from the same mirror as llama-server would take the model from."""
    mirror = os.environ.get("MODEL_ENDPOINT") or os.environ.get("HF_ENDPOINT")
    hub = (mirror or "https://huggingface.co").rstrip("/")
    return f"{hub}/{REPOSITORY}/resolve/main/{PROJECTOR}"


def command_line(extra: list[str]) -> list[str]:
    """Later flags win, so `extra` overrides ours."""
    name = os.environ.get("LLAMA_SERVER_BIN") or "llama-server"
    if not (program := shutil.which(os.path.expanduser(name))):
        raise OcrError(f"{name} was not found. Install llama.cpp, or set LLAMA_SERVER_BIN.")
    files = []
    for flag, variable in (("--model", "OCR_MODEL"), ("--mmproj", "OCR_MMPROJ")):
        if path := os.path.expanduser(os.environ.get(variable, "")):
            if not os.path.isfile(path):
                raise OcrError(
                    f"{variable} names {path}, which is not a file. Correct or unset it."
                )
            files += [flag, path]
    has_projector = not _PROJECTOR_FLAGS.isdisjoint([*files, *extra])
    if "--model" in files and not has_projector:
        raise OcrError("The model cannot see without its projector. Set OCR_MMPROJ as well.")
    if _MODEL_FLAGS.isdisjoint([*files, *extra]):
        files += ["-hf", REPOSITORY, *([] if has_projector else ["--mmproj-url", _projector_url()])]
    flags = dict(FLAGS)
    for flag, value in pairwise(extra):
        if flag in ("--parallel", "-np") and value.isdecimal():  # the slots share the context
            flags["--ctx-size"] = str(int(FLAGS["--ctx-size"]) * max(int(value), 1))
    return [program, *files, *(word for pair in flags.items() for word in pair if word), *extra]


def serve(extra: list[str]) -> int:
    argv = command_line(extra)
    # The key is not given by a flag, which other users could see.
    env = {**NO_WEB_PAGE, **os.environ, "LLAMA_API_KEY": _key()}
    try:
        if sys.platform == "win32":
            return subprocess.call(argv, env=env)
        os.execve(argv[0], argv, env)
    except OSError as error:
        raise OcrError(
            f"Cannot start {argv[0]}: {reason(error)}. Check LLAMA_SERVER_BIN."
        ) from error
