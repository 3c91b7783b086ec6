#!/usr/bin/env python3
"""Run the MCP server from a checkout."""

from unlimited_ocr.server import main

main()
