"""Long results: keeping them, showing a part that fits a reply, and searching them."""
