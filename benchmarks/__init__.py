"""Speed, memory and quality. Run one as `python -m benchmarks.NAME`."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The last release left ONNX Runtime's on.
os.environ["PEERAGE_FEATURE_CACHE"] = "none"  # Every conference is to be new.
