"""Following redirects. Every command does it here, and only says which of them to follow."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from newsmap.fetch.frontier import Steps
from newsmap.fetch.requests import PAGE_LIMIT, FetchRequest, FetchResult
from newsmap_pipelines.reasons import Reason

MAX_REDIRECTS = 8  # RFC 9309 asks for five, and Google follows ten. A real site needs two or three.

Chain = list[FetchResult]
"""The results of a request and of those that it led to, in order."""


def redirect_target(chain: Chain) -> str | None:
    return chain[-1].detail if chain[-1].reason is Reason.REDIRECT else None


def fetch(requests: list[FetchRequest]) -> Steps[list[FetchResult]]:
    """The result of each request. A URL that stands twice is fetched once."""
    distinct = {request.url: request for request in requests}
    results = dict(zip(distinct, (yield list(distinct.values())), strict=True))
    return [results[request.url] for request in requests]


def follow_redirects(
    requests: Iterable[FetchRequest],
    next_url: Callable[[Chain], str | None] = redirect_target,
    send: Callable[[list[FetchRequest]], Steps[list[FetchResult]]] = fetch,
) -> Steps[list[Chain]]:
    """The chain of each request. It goes on while `next_url` names a URL, for up to `MAX_REDIRECTS` steps."""
    pending = dict(enumerate(requests))
    chains: list[Chain] = [[] for _ in pending]
    while pending:
        sent, pending = pending, {}
        results = yield from send(list(sent.values()))
        for (number, request), result in zip(sent.items(), results, strict=True):
            chains[number].append(result)
            if len(chains[number]) <= MAX_REDIRECTS and (url := next_url(chains[number])):
                pending[number] = replace(request, url=url, etag=None, last_modified=None)
    return chains


def fetch_each(
    urls: Iterable[str], *, redirects: int, size_limit: int = 10 * 2**20
) -> Steps[list[FetchResult]]:
    requests = [FetchRequest(url, size_limit=size_limit) for url in urls]
    chains = yield from follow_redirects(requests, redirect_target if redirects else lambda _: None)
    return [chain[-1] for chain in chains]
