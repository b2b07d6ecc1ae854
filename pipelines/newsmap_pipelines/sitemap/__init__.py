"""Writing, sharding and checking sitemaps: plain functions with no network, disk or clock."""
