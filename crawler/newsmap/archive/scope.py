"""Which addresses an archive reads, and under which it lists them."""

from newsmap.config import Config
from newsmap.discovery.url_patterns import endless, is_action, is_asset
from newsmap.fetch.site import Site
from newsmap_pipelines.patterns import first_match
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.sitemap.rules import MAX_URL_LENGTH
from newsmap_pipelines.urls import origin, path_and_query, site_key


class Scope:
    def __init__(self, site: Site, config: Config) -> None:
        self.site = site
        self._exclude = config.exclude
        self._list_as = config.list_as

    @property
    def listed_origin(self) -> str:
        return self._list_as or self.site.origin

    def own(self, url: str) -> str:
        """`url` on the fetched origin, if it is the site's. A staging site's pages name the public one."""
        if self._list_as and site_key(origin(url)) == site_key(self._list_as):
            return self.site.origin + path_and_query(url)
        return self.site.adopt(url) or url

    def public(self, url: str) -> str:
        """`url` as it is listed."""
        if self._list_as and self.site.adopt(url):
            return self._list_as + path_and_query(url)
        return url

    def is_foreign(self, url: str) -> bool:
        if self.site.may_fetch(url):
            return False
        # An earlier run may have queued the https form of a page that redirected there.
        return not (self.site.adopt(url) and self.site.admit_form(self.site.origin, url))

    def refusal(self, url: str) -> tuple[Reason, str] | None:
        """Why `url` is not requested, as far as its address shows."""
        if self.is_foreign(url):
            return Reason.OFF_SITE, ""
        if is_asset(url):
            return Reason.NOT_HTML, "its address is that of a file"
        if pattern := first_match(self._exclude, url):
            return Reason.EXCLUDED, f"it matches {pattern}"
        if is_action(url):
            return Reason.EXCLUDED, "it logs in, replies or serves programs"
        if len(url) > MAX_URL_LENGTH or endless(url):
            return Reason.TRAP, "addresses that grow with each step"
        return None
