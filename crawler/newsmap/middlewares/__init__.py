"""Downloader middlewares that keep a crawl on the site, within its rules and gentle."""
