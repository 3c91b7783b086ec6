"""Build the request that each kind of server needs for one image."""

import base64

from ...config import Settings
from ...schema import Json
from ...sources.kinds import sniff
from .server import Server, ServerInfo

#: The official prompt, then the one that other users of the model report. No trailing space.
TRANSCRIBE = ("document parsing.", "Free OCR.")
DESCRIBE = "Describe this image in detail."
#: Named in the request, these survive a llama-server that was started without --special.
MARKUP_TOKENS = ["<|det|>", "<|/det|>", "<|ref|>", "<|/ref|>", "<td>", "</td>", "<tr>", "</tr>"]
#: DRY is llama.cpp's nearest to the official rule: no 35 tokens repeat within 128. It starts anew
#: with each row or line, or it would forbid identical ones; `loops` watches over those.
_SAMPLER = {
    "repeat_penalty": 1.0,
    "dry_multiplier": 0.8,
    "dry_base": 1.75,
    "dry_allowed_length": 35,
    "dry_penalty_last_n": 128,
    "dry_sequence_breakers": ["<tr>", "\n"],
}
#: These end loops but harm tables, so they are for a second try only.
_STRICTER = {
    "repeat_penalty": 1.05,
    "dry_allowed_length": 4,
    "dry_sequence_breakers": [""],
    "frequency_penalty": 0.3,
}


def is_unlimited(settings: Settings) -> bool:
    """A backend with a prompt of its own, or marked general, is some other model."""
    return "prompt" not in settings and not settings.get("general")


def build(
    server: Server, info: ServerInfo, settings: Settings, image: bytes, prompt: str, strict: bool
) -> tuple[str, Json]:
    """Return the URL and the body. The image goes first, as in the model's training."""
    encoded = base64.b64encode(image).decode()
    body: Json = {"temperature": 0, "stream": True}
    if not is_unlimited(settings):
        body |= {"frequency_penalty": 0.5} if strict else {}
    elif info.kind == "vllm":
        prompt = prompt if prompt.startswith("<image>") else f"<image>{prompt}"
        rule = {"ngram_size": 5 if strict else 35, "window_size": 128}
        body |= {"skip_special_tokens": False, "vllm_xargs": rule}
        body |= {"repetition_penalty": 1.05} if strict else {}
    else:
        body |= _SAMPLER | _STRICTER if strict else _SAMPLER
        if info.marker:  # chat would ignore `preserved_tokens`, and table cells would fuse
            return f"{server.root}/completion", body | {
                "prompt": {"prompt_string": info.marker + prompt, "multimodal_data": [encoded]},
                "preserved_tokens": MARKUP_TOKENS,
                "n_predict": settings["maxTokens"],
            }
    content = [
        {"type": "image_url", "image_url": {"url": f"data:image/{sniff(image)};base64,{encoded}"}},
        {"type": "text", "text": prompt},
    ]
    return server.chat_url, body | {
        "model": settings["model"],
        "messages": [{"role": "user", "content": content}],
        "max_tokens": settings["maxTokens"],
    }
