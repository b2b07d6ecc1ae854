"""Session ids under names that no list knows."""

import re
from collections import Counter
from collections.abc import Collection

_TOKEN = re.compile(r"[\w.-]*(?:sid|sess)\w*=.+|[^=]+=(?=.*\d)[\w-]{12,}", re.I)
_FEWEST_LINKS = 3


def session_parameter(urls: Collection[str]) -> str | None:
    """The `name=token` that nearly all of a page's links to its own site carry, menus included."""
    pairs = Counter(pair for url in urls for pair in _pairs(url) if _TOKEN.fullmatch(pair))
    pair, count = next(iter(pairs.most_common(1)), (None, 0))
    return pair if count >= max(_FEWEST_LINKS, len(urls) * 0.9) else None


def without_parameter(url: str, pair: str | None) -> str:
    if pair not in (pairs := _pairs(url)):
        return url
    query = "&".join(each for each in pairs if each != pair)
    return url.partition("?")[0] + (f"?{query}" if query else "")


def _pairs(url: str) -> list[str]:
    return url.partition("?")[2].split("&")
