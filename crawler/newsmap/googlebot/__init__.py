"""Googlebot's visits, from the web server's access logs. Nothing about other visitors is stored."""
