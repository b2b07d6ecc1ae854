"""Where to look for articles: links, feeds, sitemaps, and what to fetch next."""
