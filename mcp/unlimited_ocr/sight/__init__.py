"""Write what the worker measured in an image: its layout, and how it differs from another."""
