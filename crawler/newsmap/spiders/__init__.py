"""Scrapy spiders. Each is a thin adapter around a job, whose frontier says what to fetch next."""
