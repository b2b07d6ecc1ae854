"""From an old site's articles to a new site's: pairing them, writing the map, and verifying it."""
