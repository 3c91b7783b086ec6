"""Find what was posted in opencode, in its database, which is only ever read."""
