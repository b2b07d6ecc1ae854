"""The types that `extract`, `site_model` and `decide` share, and the features of a text or a URL."""
