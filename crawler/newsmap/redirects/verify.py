"""Requesting a site's old URLs, and judging where each one leads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice

from newsmap.fetch.frontier import Steps
from newsmap.fetch.redirects import MAX_REDIRECTS, Chain, follow_redirects, redirect_target
from newsmap.fetch.requests import FetchRequest
from newsmap.redirects.maps import as_served
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin, path_and_query, site_key

_PERMANENT = (301, 308)


@dataclass(frozen=True)
class StagingServers:
    """Where to send the requests before a migration is live."""

    old_server: str
    """The origin that has the redirects."""
    new_site: str
    new_server: str
    """The origin that has the pages of `new_site`."""

    def next_url(self, old_site: str, chain: Chain) -> str | None:
        """Where to request the target of the chain's last redirect."""
        if (target := redirect_target(chain)) is None:
            return None
        if origin(target) == self.new_site:
            return self.new_server + path_and_query(target)
        if origin(target) != self.new_server and site_key(origin(target)) == site_key(old_site):
            return self.old_server + path_and_query(target)
        return target

    def public_url(self, old_site: str, url: str) -> str:
        """What `url` will be called once the migration is live."""
        sites = {self.old_server: old_site, self.new_server: self.new_site, self.new_site: self.new_site}
        return sites.get(origin(url), origin(url)) + path_and_query(url)


def verify_redirects(
    expected: Mapping[str, str | None],
    staging: StagingServers | None,
    batch_size: int,
    show_progress: Callable[[str], None],
) -> Steps[list[Message]]:
    """The faults. `expected` has the new URL for each old one, or None if no partner is known."""
    findings: list[Message] = []
    checked = 0
    for old_site, urls in groupby(sorted(expected, key=origin), key=origin):
        server = staging.old_server if staging else old_site
        next_url = partial(staging.next_url, old_site) if staging else redirect_target
        while batch := list(islice(urls, batch_size)):
            requests = (FetchRequest(server + path_and_query(old)) for old in batch)
            chains = yield from follow_redirects(requests, next_url)
            for old, chain in zip(batch, chains, strict=True):
                new, targets = expected[old], [step.detail for step in chain[:-1]]
                if staging:
                    targets = [staging.public_url(old_site, target) for target in targets]
                for rule, text in _faults(old, new, chain, targets):
                    findings.append(Message(Severity.FAILURE, text, rule=rule, url=old, new_url=new))
            checked += len(batch)
            show_progress(f"{checked:,} of {len(expected):,} old URLs, {len(findings):,} faults")
    return findings


def _faults(old: str, new: str | None, chain: Chain, targets: list[str]) -> Iterator[tuple[str, str]]:
    """The rule and the text of each fault. `targets` has the public URL that each redirect led to."""
    last = chain[-1]
    if last.reason is Reason.REDIRECT:
        yield "loop", f"it still redirects after {MAX_REDIRECTS} steps"
    elif targets:
        yield from _redirect_faults(new, chain, targets)
    elif last.reason:
        yield "not-found" if last.reason is Reason.NOT_FOUND else "failed", last.detail
    elif not new or not _same(old, new):
        yield "still-200", "it returns HTTP 200 and does not redirect"


def _redirect_faults(new: str | None, chain: Chain, targets: list[str]) -> Iterator[tuple[str, str]]:
    end = targets[-1]
    # Where no partner is known, any page may have been chosen by hand, but the home page replaces no article.
    right = _same(end, new) if new else path_and_query(end) != "/"
    if not right:
        yield "wrong-target", f"it leads to {end}"
    elif chain[-1].reason:
        yield "broken-target", f"{end}: {chain[-1].detail}"
    if temporary := [step.status for step in chain[:-1] if step.status not in _PERMANENT]:
        yield "temporary", f"HTTP {temporary[0]}, where search engines need 301 or 308"
    if len(targets) > 1:
        yield "chain", f"{len(targets)} redirects: {', '.join(targets)}"


def _same(one: str, other: str) -> bool:
    return origin(one) == origin(other) and as_served(one) == as_served(other)
