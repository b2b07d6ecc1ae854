"""When each list and each story is next read."""
