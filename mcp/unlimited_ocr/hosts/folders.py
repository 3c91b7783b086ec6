"""Where the hosts keep their settings."""

import os
from pathlib import Path


def opencode_config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")


def pi_folder() -> Path:
    """Return what Pi's `getAgentDir()` does."""
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser().absolute()
