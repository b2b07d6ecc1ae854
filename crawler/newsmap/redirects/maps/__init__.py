"""A redirect map for a web server or a static host. Whatever a URL holds stays text in it."""
