"""Workbooks, read cell by cell, so that time and memory follow what they hold."""
