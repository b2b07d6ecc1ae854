"""Telling search engines of a change, and people of a problem."""
