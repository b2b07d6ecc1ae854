"""One run of the news crawl: what to fetch next, what it means, and whether the run was healthy."""
