"""`newsmap check`: validating a set of sitemap files, and comparing it with its pages."""
