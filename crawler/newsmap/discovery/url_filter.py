"""The one URL filter: why a URL is not fetched, as far as the URL itself shows."""

from newsmap.config import Config
from newsmap.discovery.url_patterns import endless, is_action, is_asset, may_be_source
from newsmap.fetch.robots import AGENT
from newsmap.fetch.site import Site
from newsmap_pipelines.reasons import Reason, Verdict
from newsmap_pipelines.urls import first_match, origin, path_and_query

FORBIDDEN = frozenset({Reason.OFF_SITE, Reason.EXCLUDED, Reason.ROBOTS})


class UrlFilter:
    def __init__(self, site: Site, config: Config) -> None:
        self._site, self._config = site, config

    def forbids(self, url: str) -> Verdict | None:
        """Why `url` may not be fetched, however it was found."""
        site = self._site
        # An earlier run may have stored the https form of a page that redirected there.
        if not site.may_fetch(url) and not (site.contains(url) and site.admit_form(site.origin, url)):
            return Verdict(Reason.OFF_SITE)
        if pattern := first_match(self._config.exclude, url):
            return Verdict(Reason.EXCLUDED, f"it matches {pattern}")
        if (robots := site.robots.get(origin(url))) and (rule := robots.blocking_rule(url, AGENT)):
            return Verdict(Reason.ROBOTS, rule)
        return None

    def skip_reason(self, url: str) -> Verdict | None:
        """Why a link to `url` is not followed: it is forbidden, or it cannot lead to an article."""
        if (verdict := self.forbids(url)) or self.is_named_article(url):
            return verdict
        if not path_and_query(url).startswith(self._site.folder) and not may_be_source(url):
            return Verdict(Reason.OFF_SITE, f"it is outside {self._site.folder}")
        if is_asset(url):
            return Verdict(Reason.NOT_HTML, "its URL names a file")
        if is_action(url):
            return Verdict(Reason.NOT_ARTICLE, "its URL is for logging in, replying or the like")
        if endless(url):
            return Verdict(Reason.TRAP, "URLs that grow with each step")
        return None

    def is_named_article(self, url: str) -> bool:
        return first_match(self._config.articles, url) is not None
