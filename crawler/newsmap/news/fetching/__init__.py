"""Requests, and what their responses change in the records."""
