"""Reading a whole site, resumably: from its links and sitemaps, from a list of URLs, or from a WARC file."""
