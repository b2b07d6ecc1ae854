"""Commands that replace those of Scrapy inside this project."""
