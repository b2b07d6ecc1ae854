"""Crawling on a schedule, and serving the results."""
