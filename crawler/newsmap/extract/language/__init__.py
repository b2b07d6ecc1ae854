"""The article's language, in Google's codes."""
