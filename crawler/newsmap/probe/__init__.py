"""A first look at a site: what newsmap can work out there, and the settings file that follows from it."""
