"""What a page that stays empty in the browser means, going by the requests of its scripts."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from newsmap.fetch.requests import FetchResult
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin, path_and_query


class NotRendered(Exception):
    """Its text says why, in words that follow a URL."""


class NotInstalled(NotRendered):
    pass


def status_of_empty_page(url: str, failures: Sequence[FetchResult], *, is_unchanged: bool) -> int:
    """That of the request for the page's own data. Raises `NotRendered` if the fault may be another."""
    if broken := next((each for each in failures if each.reason is Reason.FAILED), None):
        raise NotRendered(f"it stays empty in the browser: {_cause(broken)}")
    names = _names_in(url)
    if own := next((each for each in failures if each.status and names & _names_in(each.url)), None):
        return own.status or 200
    if is_unchanged and (
        hosts := {origin(each.url): 0 for each in failures if each.reason is Reason.OFF_SITE}
    ):
        raise NotRendered(
            f"it stays empty in the browser: its scripts asked for {', '.join(hosts)};"
            " add what it needs to `origins`"
        )
    if refused := next((each for each in failures if is_unchanged or each.reason is Reason.ROBOTS), None):
        raise NotRendered(f"it stays empty in the browser: {_cause(refused)}")
    return 200


def _cause(failure: FetchResult) -> str:
    return f"{failure.url.partition('?')[0]} gave nothing ({failure.detail})"


def _names_in(url: str) -> set[str]:
    """The slugs and numbers in it."""
    path = unquote(path_and_query(url))
    return set(re.findall(r"\w+(?:-\w+)+", path)) | set(re.findall(r"(?<![a-z])\d+", path))
