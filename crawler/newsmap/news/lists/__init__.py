"""Following feeds, sitemaps and section pages to the news."""
