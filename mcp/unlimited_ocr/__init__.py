"""Give text-only coding agents eyes. This package imports only the standard library."""

__version__ = "0.1.0"
