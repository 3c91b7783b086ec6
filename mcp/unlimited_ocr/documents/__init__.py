"""Formats that the standard library can read, each as a function from text to Markdown."""
