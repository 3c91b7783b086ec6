"""PDF and Office files."""
