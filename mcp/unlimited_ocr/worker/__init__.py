"""The core's side of the worker: its messages, its client and its installer."""
