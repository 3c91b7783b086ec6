"""Texts and slides: Word, PowerPoint, OpenDocument and RTF.

anydoc converts them. It drops or flattens some things, such as comments and raised text, so a
module for each format first rewrites those as ordinary text in a copy of the file.
"""
