"""The article's own picture."""
