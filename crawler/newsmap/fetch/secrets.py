"""Tokens in the user's URLs. Only a request holds them; everything else has a placeholder."""

import re
from collections.abc import Iterable

_NAME = re.compile(r"(?:token|key|secret|pass(?:word)?|auth|sig(?:nature)?|hash|credentials?)$", re.I)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w.~%+=-]{16,}")
_SHORTEST = 4  # A shorter value is a switch or a number.
_SHORTEST_IN_PAGES = 12  # A shorter one may be a section's name, which the URLs of stories need.


class Secrets:
    def __init__(self, urls: Iterable[str] = ()) -> None:
        self._placeholders: dict[str, str] = {}
        self._in_pages: list[str] = []
        for pair in dict.fromkeys(pair for url in urls for pair in url.partition("?")[2].split("&")):
            name, _, value = pair.partition("=")
            if _RANDOM.fullmatch(value) or (_NAME.search(name) and len(value) >= _SHORTEST):
                self._placeholders[pair] = f"{name}=hidden-{len(self._placeholders) + 1}"
            if _NAME.search(name) and len(value) >= _SHORTEST_IN_PAGES:
                self._in_pages.append(pair)

    def hide(self, url: str) -> str:
        return _replace_pairs(url, self._placeholders)

    def reveal(self, url: str) -> str:
        return _replace_pairs(url, {hidden: pair for pair, hidden in self._placeholders.items()})

    def hide_in(self, body: bytes) -> bytes:
        """A feed may name itself, or its next page, with the token."""
        for pair in self._in_pages:
            body = body.replace(pair.encode(), self._placeholders[pair].encode())
        return body


def _replace_pairs(url: str, replacements: dict[str, str]) -> str:
    start, mark, query = url.partition("?")
    return start + mark + "&".join(replacements.get(pair, pair) for pair in query.split("&"))
