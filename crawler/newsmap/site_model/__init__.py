"""What the pages of one site show together: their groups, what they repeat, the site's name and its time zone."""
