"""From an old site's URLs to a new site's: pairing them, writing the map, and verifying it."""
