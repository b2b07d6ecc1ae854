"""Tokens in the user's URLs. Only a request holds them; everything else has a placeholder."""

import re
from collections.abc import Iterable

_NAME = re.compile(r"token|key|secret|pass|auth|sig|hash|credential|access", re.I)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w.~%+=-]{16,}")
_SHORTEST = 4  # A shorter value is a switch or a number.


class Secrets:
    def __init__(self, urls: Iterable[str] = ()) -> None:
        pairs = (pair.partition("=") for url in urls for pair in url.partition("?")[2].split("&"))
        values = (value for name, _, value in pairs if _NAME.search(name) or _RANDOM.fullmatch(value))
        secret = dict.fromkeys(value for value in values if len(value) >= _SHORTEST)
        self._placeholders = {f"={value}": f"=hidden-{number}-" for number, value in enumerate(secret, 1)}

    def hide(self, text: str) -> str:
        for value, placeholder in self._placeholders.items():
            text = text.replace(value, placeholder)
        return text

    def hide_in(self, body: bytes) -> bytes:
        """A feed may name itself, or its next page, with the token."""
        return self.hide(body.decode("latin-1")).encode("latin-1") if self._placeholders else body

    def reveal(self, url: str) -> str:
        for value, placeholder in self._placeholders.items():
            url = url.replace(placeholder, value)
        return url
