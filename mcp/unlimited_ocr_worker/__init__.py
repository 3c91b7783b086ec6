"""The worker: the only code that imports third-party packages. It runs in its own process."""

import os

# onnxruntime reads this as it loads. Without it, it stores a device id and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
