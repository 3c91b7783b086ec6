"""The command line. Text goes to standard output, whole; all else goes to standard error."""

import os
import signal
import sys
from importlib import import_module

from ..crashes import traced
from ..errors import OcrError, UsageError
from .console import say, use_utf8

#: The module and function of each command. Any other first argument is something to read.
_COMMANDS = {
    "setup": ("setup", "setup"),
    "status": ("status", "status"),
    "serve": ("serve", "serve"),
    "install": ("hosts", "install"),
    "uninstall": ("hosts", "uninstall"),
}


def main() -> int:
    use_utf8()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = sys.argv[1:]
    module, name = (
        _COMMANDS[arguments.pop(0)]
        if arguments[:1] and arguments[0] in _COMMANDS
        else ("read", "read")
    )
    try:
        with traced():
            try:
                return int(getattr(import_module(f".{module}", __name__), name)(arguments))
            except BrokenPipeError:  # such as `| head`
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                return 1
    except OcrError as error:
        say(f"Error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        say("Interrupted.")
        return 130
    finally:
        from ..processes.children import stop_all

        stop_all()
