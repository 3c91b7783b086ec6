"""Run real opencode and Pi in an empty home, against a scripted model on loopback."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

from .loopback import Loopback, chat_stream, free_port

_SWITCHES = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "FREE_MODELS")
#: opencode 2's providers that look for models or accounts by themselves.
_PROVIDERS = ("ollama", "lmstudio", "vllm", "opencode", "amazon.bedrock", "google.vertex")
MODELS = {"text": ["text"], "vision": ["text", "image"]}


class Model(Loopback):
    """Makes the tool calls in `script`, one a turn, as (end of the tool's name, arguments).

    The arguments may be a function of the conversation's text.
    """

    def __init__(self):
        super().__init__(self._answer)
        self.script, self.arrived = [], []

    def turns(self):
        """The requests of the conversation itself, without those for its title."""
        return [body for body in self.posts() if body.get("tools")]

    def results(self):
        messages = self.turns()[-1]["messages"]
        own = [m for m in messages if m["role"] == "tool" and m["tool_call_id"].startswith("do")]
        return [text_of(message) for message in own]

    def _answer(self, request):
        tools = [tool["function"]["name"] for tool in request.body.get("tools", ())]
        made = [m["tool_call_id"] for m in request.body["messages"] if m["role"] == "tool"]
        step = sum(identifier.startswith("do") for identifier in made)
        self.arrived += [time.perf_counter()] * bool(tools)
        if not tools or step >= len(self.script) or len(made) > 20:
            return chat_stream([{"role": "assistant", "content": "Done."}])
        ending, arguments = self.script[step]
        if callable(arguments):
            arguments = arguments(text_of(*request.body["messages"][1:]))
        name, identifier = next((t for t in tools if t.endswith(ending)), None), f"do{step}"
        if not name:  # opencode 2 does not wait for MCP servers, so idle for a step
            time.sleep(0.5)
            name, identifier, arguments = "execute", f"idle{len(made)}", {"code": "return 0"}
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": identifier, "type": "function", "function": function}
        return chat_stream([{"role": "assistant", "tool_calls": [call]}], "tool_calls")


def text_of(*messages):
    contents = [message.get("content") or "" for message in messages]
    return "\n".join(
        c if isinstance(c, str) else "\n".join(part.get("text", "") for part in c) for c in contents
    )


class Host:
    def __init__(self, program, home, model, **env):
        self.program, self.home, self.model = str(program), home, model
        self.project = home / "my project"
        self.project.mkdir(parents=True)
        self.env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "npm_config_offline": "true"}
        self.env |= {"HOME": str(home), "TMPDIR": str(home), "PWD": str(self.project), **env}

    def start(self, argv, **options):
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        return subprocess.Popen(
            argv,
            cwd=self.project,
            env=self.env,
            text=True,
            start_new_session=True,
            **pipes | options,
        )

    def finish(self, process):
        try:
            output = process.communicate(timeout=150)[0]
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == 0, output
        return output

    @contextmanager
    def kept_running(self):
        """Let the turns in the block share one process, if the host's memory of them needs that."""
        yield

    def run(self, *argv):
        return self.finish(self.start(list(map(str, argv))))

    def ask(self, *arguments, **options):
        return self.finish(self.start(self.argv(*arguments, **options)))


class Opencode(Host):
    def __init__(self, program, major, home, model, **env):
        switches = {f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHES}
        super().__init__(program, home, model, **switches, **env)
        self.major, self.folder = major, home / ".config/opencode"
        self.folder.mkdir(parents=True)
        self.place = ["--standalone"] * (major > 1)
        self.configure()

    def configure(self, **more):
        models = {
            name: {"tool_call": True, "modalities": {"input": kinds, "output": ["text"]}}
            for name, kinds in MODELS.items()
        }
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "unused"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}
        config = {
            **dict.fromkeys(("autoupdate", "snapshot", "lsp", "formatter"), False),
            **dict.fromkeys(("model", "small_model"), "mock/text"),
            "share": "disabled",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            **(
                {"plugins": [f"-opencode.provider.{p}" for p in _PROVIDERS]}
                if self.major > 1
                else {}
            ),
            **more,
        }
        (self.folder / "opencode.json").write_text(json.dumps(config, indent=2))

    @contextmanager
    def kept_running(self):
        self.env["OPENCODE_SERVER_PASSWORD"] = "for this test"
        process = self.start([self.program, "serve", "--port", str(free_port())])
        try:
            found = (re.search(r"http://127\S+", line) for line in process.stdout)
            self.place = [
                "--server" if self.major > 1 else "--attach",
                next(filter(None, found))[0],
            ]
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def argv(self, text, *files, model="text", resume=False):
        argv = [self.program, "run", *self.place, "-m", f"mock/{model}"]
        return [*argv, *["-c"] * resume, text, *(w for file in files for w in ("-f", str(file)))]


class Pi(Host):
    def __init__(self, program, home, model, **env):
        self.folder = home / "pi agent"
        offline = {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        super().__init__(
            program, home, model, PI_CODING_AGENT_DIR=str(self.folder), **offline, **env
        )
        self.folder.mkdir()
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "unused"}
        provider["models"] = [{"id": name, "input": kinds} for name, kinds in MODELS.items()]
        (self.folder / "models.json").write_text(json.dumps({"providers": {"mock": provider}}))
        settings = {"defaultProvider": "mock", "defaultModel": "text"}
        settings["extensions"] = ["-builtin:llama.cpp"]
        (self.folder / "settings.json").write_text(json.dumps(settings))

    def argv(self, text, *files, model="text", resume=False):
        attached = (f"@{file}" for file in files)
        return [self.program, "--model", f"mock/{model}", *["-c"] * resume, "-p", *attached, text]
