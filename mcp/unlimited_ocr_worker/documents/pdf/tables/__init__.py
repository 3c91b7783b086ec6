"""Find a page's tables and put their words into cells.

`regions` proposes where a table may be: in a grid of rules, between rules of one length, or where
text alone lines up. `columns` and `rows` divide a region, by its rules where it has them and by
white space where it has not. `finding` keeps what then looks like a table.
"""

from .finding import find_tables
from .model import Row, Table

__all__ = ["Row", "Table", "find_tables"]
