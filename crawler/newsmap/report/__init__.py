"""The report: one self-contained HTML page. It names embargoed stories, so it is private."""
