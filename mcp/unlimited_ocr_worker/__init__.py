"""The worker: the only code that imports third-party packages. It runs in its own process."""
