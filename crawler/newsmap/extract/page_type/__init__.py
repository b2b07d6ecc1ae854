"""Whether a page is a single article."""
