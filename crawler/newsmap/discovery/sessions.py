"""Session ids and other tokens in links, under names that no list knows."""

import re
from collections import Counter
from collections.abc import Collection, MutableMapping
from typing import Any

_TOKEN = re.compile(r"[\w.-]*(?:sid|sess)\w*=.+|[^=]+=(?=.*\d)[\w-]{12,}", re.I)
_FEWEST_LINKS = 3
_SUSPECTS_KEPT = 100
_PAGE_NUMBER = re.compile(r"\d{0,4}")
_RANDOM = re.compile(r"(?=.*\d).{5,}")
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cfm|cgi|pl)$|//[^/]+/$")


def session_parameter(urls: Collection[str]) -> str | None:
    """The `name=token` that nearly all of a page's links to its own site carry, menus included."""
    pairs = Counter(pair for url in urls for pair in _pairs(url) if _TOKEN.fullmatch(pair))
    pair, count = next(iter(pairs.most_common(1)), (None, 0))
    return pair if count >= max(_FEWEST_LINKS, len(urls) * 0.9) else None


class Noise:
    """Parameters whose value changes from link to link for one story, whose canonical address lacks them."""

    def __init__(self, notes: MutableMapping[str, Any]) -> None:
        self._notes = notes
        self._names = set(notes.get("noise", ()))
        self._values: dict[str, list[str]] = notes.get("noise suspects", {})

    def observe(self, url: str, canonical: str, story: str) -> None:
        if url.partition("?")[0] != canonical.partition("?")[0]:
            return
        kept = {pair.partition("=")[0] for pair in _pairs(canonical)}
        for name, _, value in (pair.partition("=") for pair in _pairs(url)):
            if name in kept | self._names or _PAGE_NUMBER.fullmatch(value):
                continue
            key = f"{canonical} {story} {name}"
            values = self._values[key] = sorted({value, *self._values.pop(key, ())})
            if len(values) >= (2 if _RANDOM.fullmatch(value) else _FEWEST_LINKS):
                self._names.add(name)
                self._notes["noise"] = sorted(self._names)
            self._notes["noise suspects"] = dict(list(self._values.items())[-_SUSPECTS_KEPT:])

    def strip(self, url: str, session: str | None = None) -> str:
        """`url` without such parameters, and without the pair `session`."""
        path, pairs = url.partition("?")[0], _pairs(url)
        kept = [pair for pair in pairs if pair != session and not self._is_noise(pair, path)]
        return url if kept == pairs else path + (f"?{'&'.join(kept)}" if kept else "")

    def _is_noise(self, pair: str, path: str) -> bool:
        """A word that means nothing to a story, as in `section=sport`, may be all `list.php` goes by."""
        name, _, value = pair.partition("=")
        return name in self._names and (not _SCRIPT.search(path) or bool(_RANDOM.fullmatch(value)))


def _pairs(url: str) -> list[str]:
    return url.partition("?")[2].split("&")
