"""Loopback sites, and ways to run newsmap against them."""
