"""What a page says and what is said of it, before any decision. Extraction, site model and decisions share it."""
