"""Give text-only coding agents eyes. This package imports only the standard library."""

import sys

__version__ = "0.1.0"

if sys.version_info < (3, 14):  # noqa: UP036 (a checkout can be run by any Python)
    sys.exit(
        f"Error: {sys.executable} is older than Python 3.14. With a newer one, run setup, and then "
        "install for each host."
    )
