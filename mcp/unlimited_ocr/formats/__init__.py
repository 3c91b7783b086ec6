"""From bytes to pages: one module for each format. `choosing` says which reads a file."""
