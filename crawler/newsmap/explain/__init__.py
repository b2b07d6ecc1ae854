"""Why a URL is in the sitemap or not: from the state, or else from a look at the page."""
