"""The first step of a crawl: getting to the home page, wherever on its own site it has moved."""

from newsmap.fetch.frontier import Steps
from newsmap.fetch.redirects import MAX_REDIRECTS
from newsmap.fetch.requests import FetchRequest, FetchResult
from newsmap.fetch.site import Site
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin


def open_home(site: Site, url: str) -> Steps[list[FetchResult]]:
    """Follow `url` through its redirects, and move `site` to its www or https form if they end there.

    Returns every answer on the way. The last is the home page, or has the reason why there is none.
    """
    answers: list[FetchResult] = []
    for _ in range(MAX_REDIRECTS):
        answers += yield [FetchRequest(url)]
        if answers[-1].reason is not Reason.REDIRECT or origin(answers[-1].detail) not in site.own_origins:
            break
        url = answers[-1].detail
    if answers[-1].reason is None:
        site.origin = origin(url)
    return answers


def why_no_home(answer: FetchResult) -> str:
    """One sentence on the last answer of `open_home`, if that is not a page."""
    if answer.reason is Reason.REDIRECT:
        return f"{answer.url} redirects to {answer.detail}. If the site has moved there, give that address."
    advice = " Set NEWSMAP_AUTH to user:password." if answer.status == 401 else ""
    return f"The home page {answer.url} cannot be read: {answer.detail}.{advice}"
