"""Getting the pages of a news site and reading them."""

__version__ = "0.3.0"
