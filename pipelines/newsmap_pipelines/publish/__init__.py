"""Putting the files in place, and telling others about it."""
