"""Draw random screens in Chromium, and read their exact truth from the DOM."""
