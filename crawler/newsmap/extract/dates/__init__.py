"""The time of first publication: where pages put it, how they spell it, and which one to believe."""
