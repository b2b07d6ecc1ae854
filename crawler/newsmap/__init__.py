"""Getting the pages of a news site and reading them."""
