"""Other programs: starting them, talking to them, and making sure that they end."""
