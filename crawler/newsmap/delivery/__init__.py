"""What follows the publishing of a news sitemap."""
