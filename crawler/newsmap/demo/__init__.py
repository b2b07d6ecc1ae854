"""A small invented paper, served on loopback so that newsmap has something to crawl."""
