"""Requests and their results, the scope of a site, robots.txt and WARC files. Nothing here knows Scrapy."""
