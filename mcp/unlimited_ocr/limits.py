"""Limits that a tool's schema states and its work enforces."""

MAX_URLS = 10
MAX_QUERIES = 3
