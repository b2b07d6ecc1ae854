"""Scrapy spiders. Each is a thin adapter around a plan that says what to fetch next."""
