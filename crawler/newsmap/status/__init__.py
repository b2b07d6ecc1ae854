"""A site's one status. Every run adds to a record, and all that shows the site's health reads that record."""
