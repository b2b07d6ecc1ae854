"""Tokens in the user's URLs. They are taken off where a URL enters, and only a request gets them back."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from newsmap_pipelines.urls import is_same_site, path_and_query

_PLACEHOLDER = re.compile(r"hidden-token-\d+")
_OF_A_SECRET = re.compile(
    r"k|pw|pwd|code|access|private|.*(?:token|key|secret|pass(?:word)?|auth|sig(?:nature)?|hash|credentials?)",
    re.I,
)
_OF_A_SECTION = re.compile(r"id|(?:list|cat|category|section|tag|topic|channel|page)s?_?(?:id|key)?", re.I)
_SHORT_WORD = re.compile(
    r"(?:k|key|code)=[a-z]{1,5}"
)  # It can be guessed, and is more likely a section's name.
_LETTERS_AND_DIGITS = re.compile(r"(?=.*\d)(?=.*[a-zA-Z]).{6,}")
# A slug has its numbers at the ends of its words.
_NO_SLUG = re.compile(
    r"(?=.{8})(?:.*?\d[a-zA-Z]){2}|.*(?=[^\W_]{16})[a-zA-Z]*\d|(?=.{16})(?:.*?[a-z][A-Z]){4}"
)
_NAME_START = "[^a-z_]"
_SHORTEST = 3  # A shorter value is a switch.


class _Secret(NamedTuple):
    url: str
    """The user's URL that has it."""
    prefix: str
    """`name=`, or a slash."""
    value: str
    placeholder: str


class Secrets:
    def __init__(self, urls: Iterable[str] = ()) -> None:
        found = dict.fromkeys((url, *token) for url in urls for token in _tokens(url))
        numbers = {value: number for number, (*_, value) in reversed(list(enumerate(found, 1)))}
        self._secrets = [_Secret(*token, f"hidden-token-{numbers[token[2]]}") for token in found]

    def hide(self, url: str) -> str:
        """`url`, or any other text, with a placeholder for each token."""
        return self.hide_in(url.encode(errors="replace")).decode() if self._secrets else url

    def hide_in(self, body: bytes, *, words_too: bool = True) -> bytes:
        """Without `words_too`, a pair such as `key=sport` stays, as it may be a part of each story's URL."""
        for secret in self._secrets:
            if words_too or not _SHORT_WORD.fullmatch(secret.prefix + secret.value):
                body = _pattern(secret).sub(secret.placeholder.encode(), body)
        return body

    def reveal(self, url: str) -> str:
        """`url` as it is requested. Only the site that a token is meant for gets it."""
        values = {own.placeholder: own.value for own in self._secrets if is_same_site(own.url, url)}
        return _PLACEHOLDER.sub(lambda match: values.get(match[0], match[0]), url) if values else url

    def are_in(self, url: str) -> bool:
        """Whether `url` has a placeholder, or a token itself."""
        return bool(
            self._secrets and _PLACEHOLDER.search(self.hide_in(url.encode(), words_too=False).decode())
        )


def without_placeholders(url: str) -> str:
    """The URL that Google would request: `url` less the parameters that stand for a token."""
    if not _PLACEHOLDER.search(url):
        return url
    path, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _PLACEHOLDER.search(pair))
    return f"{path}?{kept}" if kept else path


def _tokens(url: str) -> Iterator[tuple[str, str]]:
    """The prefix and the value of each part of `url` that is named like a secret, or looks like one."""
    path, _, query = path_and_query(url).partition("?")
    for before, segment in pairwise(re.sub(r"\.[a-z]{2,4}$", "", path).split("/")):
        follows_name = _OF_A_SECRET.fullmatch(before) and _LETTERS_AND_DIGITS.fullmatch(segment)
        if follows_name or (_NO_SLUG.match(segment) and not _OF_A_SECTION.fullmatch(before)):
            yield "/", segment
    for name, mark, value in (pair.partition("=") for pair in query.split("&")):
        is_named = _OF_A_SECRET.fullmatch(name) and not _OF_A_SECTION.fullmatch(name)
        if not mark and _NO_SLUG.match(name):
            yield "", name
        elif (is_named and len(value) >= _SHORTEST) or (
            _NO_SLUG.match(value) and not _OF_A_SECTION.fullmatch(name)
        ):
            yield f"{name}=", value


def _pattern(secret: _Secret) -> re.Pattern[bytes]:
    """It matches the value however a page escapes it. Unless that is random, only after its prefix."""
    plain = unquote(secret.value)
    forms = sorted({secret.value, plain, quote(plain, safe=""), quote(secret.value, safe="")}, reverse=True)
    value = "|".join(map(re.escape, forms))
    if _NO_SLUG.match(secret.value):
        return re.compile(f"(?i:{value})".encode())
    starts = (
        f"(?<={_NAME_START * prefix[:1].isalpha()}{re.escape(prefix)})"
        for prefix in (secret.prefix, quote(secret.prefix, safe=""))
    )
    return re.compile(rf"(?:{'|'.join(starts)})(?:{value})(?![\w-])".encode())
