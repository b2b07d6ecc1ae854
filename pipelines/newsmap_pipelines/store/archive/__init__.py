"""What becomes of a whole site's articles: an inventory, and ordinary sitemaps."""
