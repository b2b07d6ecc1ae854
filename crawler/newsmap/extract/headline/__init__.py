"""The headline that readers see, without the site's name."""
