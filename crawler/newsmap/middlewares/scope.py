"""Keeps requests on the allowed origins, and credentials on the site's own."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.http import basic_auth_header

from newsmap.config import Config
from newsmap.fetch.site import Site
from newsmap.middlewares.refusal import Refusal
from newsmap.spiders.answers import redirect_target
from newsmap.spiders.plan import spider_of
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin


class ScopeMiddleware:
    def __init__(self, site: Site, config: Config) -> None:
        self._site = site
        self._headers = {name: value.get_secret_value().encode() for name, value in config.headers.items()}
        if config.auth:
            user, _, password = config.auth.get_secret_value().partition(":")
            self._headers["Authorization"] = basic_auth_header(user, password, encoding="utf-8")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = spider_of(crawler)
        return cls(spider.site, spider.config)

    def process_request(self, request: Request) -> None:
        if not self._site.may_fetch(request.url):
            raise Refusal(Reason.OFF_SITE, f"{origin(request.url)} is another site")
        if origin(request.url) in self._site.own_origins:
            request.headers.update(self._headers)

    def process_response(self, request: Request, response: Response) -> Response:
        if target := redirect_target(response):
            self._site.admit_form(request.url, target)
        return response
