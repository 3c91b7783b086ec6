"""Web search and page reading. Nothing here runs, and no key is read, until `web.enabled`."""

MAX_QUERIES = 3
