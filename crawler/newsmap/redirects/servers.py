"""Where the requests of a verification go. Before a launch, other servers stand in for the sites."""

from dataclasses import dataclass

from newsmap.fetch.redirects import Chain, redirect_target
from newsmap_pipelines.urls import origin, path_and_query, site_key


@dataclass(frozen=True)
class Servers:
    """After the launch, each site is its own server."""

    old_site: str
    old_server: str
    """The origin that has the redirects."""
    new_site: str
    new_server: str
    """The origin that has the pages of `new_site`."""

    @property
    def is_live(self) -> bool:
        return (self.old_server, self.new_server) == (self.old_site, self.new_site)

    def first_url(self, old_url: str, *, is_unchanged: bool) -> str:
        if self.is_live:
            return old_url
        return (self.new_server if is_unchanged else self.old_server) + path_and_query(old_url)

    def next_url(self, chain: Chain) -> str | None:
        """Where to request the target of the chain's last redirect."""
        target = redirect_target(chain)
        return target and self.server_url(target)

    def server_url(self, target: str) -> str:
        if self.is_live:
            return target
        if origin(target) == self.new_site:
            return self.new_server + path_and_query(target)
        if origin(target) != self.new_server and site_key(origin(target)) == site_key(self.old_site):
            return self.old_server + path_and_query(target)
        return target

    def public_url(self, url: str) -> str:
        """What `url` will be called once the migration is live."""
        sites = {self.old_server: self.old_site, self.new_server: self.new_site, self.new_site: self.new_site}
        return sites.get(origin(url), origin(url)) + path_and_query(url)
