"""Put the product into a host program, and take it out again."""
