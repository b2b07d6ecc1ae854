"""What becomes of an article: it is stored, deduplicated, windowed, exported and published."""
