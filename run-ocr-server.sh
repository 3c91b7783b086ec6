#!/bin/sh
# Start llama-server with Unlimited-OCR. Further arguments go to llama-server.
exec python3 "$(dirname "$(readlink -f "$0")")/ocr_posted.py" serve "$@"
