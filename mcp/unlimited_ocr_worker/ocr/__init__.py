"""The CPU reader: pixels in, measured runs of text out. Layout is left to the core."""
