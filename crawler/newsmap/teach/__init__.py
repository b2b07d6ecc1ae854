"""From one page, and what the user sees on it, to settings for all pages like it."""
