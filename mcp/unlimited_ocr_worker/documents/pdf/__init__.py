"""PDF pages: `pages` opens and renders them, and `reading` turns their text layer into blocks.

Between the two, everything is measured in points, with the text upright and y running down.
"""

from .pages import render

__all__ = ["render"]
