"""Why a page stays empty in the browser."""

from collections.abc import Sequence

from newsmap.fetch.requests import FetchResult
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import origin


def why_empty(failures: Sequence[FetchResult]) -> str:
    """The causes among the requests of its scripts, in words that follow a URL."""
    hosts = dict.fromkeys(origin(each.url) for each in failures if each.reason is Reason.OFF_SITE)
    causes = [
        f"{each.url.partition('?')[0]} gave nothing ({each.detail})"
        for each in failures
        if origin(each.url) not in hosts
    ][:1]
    if hosts:
        causes.append(f"its scripts asked for {', '.join(hosts)}; add what it needs to `origins`")
    return f"it stays empty in the browser: {', and '.join(causes)}"
