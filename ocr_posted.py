#!/usr/bin/env python3
"""Run the command line from a checkout."""

import os
import sys

sys.path[0] = os.path.join(os.path.dirname(os.path.realpath(__file__)), "mcp")

from unlimited_ocr.cli import main

sys.exit(main())
