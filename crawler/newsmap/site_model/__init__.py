"""What the pages of one site show together: their groups, what they repeat, a name and a time zone."""
