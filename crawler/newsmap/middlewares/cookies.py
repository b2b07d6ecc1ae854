"""Keeps cookies for the length of a run.

Some sites redirect until one is set, and others would open a new session for every request.
"""

from collections import defaultdict

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from newsmap_pipelines.urls import origin, site_key


class CookiesMiddleware:
    """A jar for each site. Scrapy's own middleware downloads a list of public suffixes to keep them apart."""

    def __init__(self) -> None:
        self._jars: defaultdict[str, CookieJar] = defaultdict(CookieJar)

    def process_request(self, request: Request) -> None:
        if jar := self._jars.get(site_key(origin(request.url))):
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            self._jars[site_key(origin(request.url))].extract_cookies(response, request)
        return response
