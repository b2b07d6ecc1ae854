"""Reading pages in a browser. It has no network of its own: the crawler makes each of its requests."""
