"""What has been observed of each URL, and what follows: its first date, and whether a change counts."""
