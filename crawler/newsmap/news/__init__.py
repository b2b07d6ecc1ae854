"""One run of the news crawl: what to fetch next, what is recorded of it, and whether the run was healthy."""
