"""URLs as a browser has them, what a URL says about its page, and the patterns that users write for URLs."""

import re
import string
from collections.abc import Collection, Iterable
from functools import cache, lru_cache, partial
from urllib.parse import quote, unquote

from ada_url import join_url

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_WEB_URL = re.compile(r"(https?://)(?:[^/@]*@)?((?:(?>(?:[\w-]+\.?)+)|\[[0-9a-f:]+\])(?::\d+)?/[^#]*)", re.A)
_QUERY = re.compile(r"^([^?#]*\?)([^#]*)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SAFE_IN_QUERY = "".join(set(string.punctuation) - set("\"#'<>"))
_NEEDS_NO_KEY = re.compile(r"[\w.~/:?=&,+-]*[\w/=]", re.A)
_PERCENT = re.compile(r"%([0-9a-fA-F]{2})?")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\((?:[A-Z]\(\w+\))+\)(?=/)", re.I)
TRACKING = (
    r"utm_\w+|(?:pk|mtm|itm)_\w+|mc_[ce]id|at_(?:medium|campaign|custom\d)|wt[._]z?mc\w*|_ga|_gl|_hs\w+"
    r"|fbclid|gclid|gclsrc|dclid|[gw]braid|msclkid|yclid|twclid|ttclid|igshid|xtor|ocid|cmpid|ncid|mkt_tok"
)
# `sid` and `s` are also story and section ids on old sites, so only a long token makes them a session.
_NOISE = re.compile(
    rf"""(?:{TRACKING}
    |phpsessid|jsessionid|aspsessionid\w*|session_?id|sessid|cfid|cftoken|oscsid|zenid)(?:=.*)?
    |(?:sid|s|sess|session)=(?=.*\d)(?=.*[a-z])[a-z0-9]{{16,}}""",
    re.I | re.X,
)
_COPY_PATH = re.compile(
    r"(?:/(?:amp|print|printable|drucken|embed|comments|(?:page|seite|comment-page)[/-]?\d+|\d{1,2})|\.amp)(?=/?$)"
    r"|^/(?:amp|print)(?=/.)|[._-](?:amp|print)(?=\.html?$)",
    re.I,
)
_COMMENTS_IN_QUERY = re.compile(r"(?:/|%2F)comments(?=(?:/|%2F)?$)")  # Some sites have their paths there.
_COPY_PARAMETER = re.compile(
    r"(?:amp|print|printable|printer|drucken|replytocom|share)(?:=.*)?|(?:ref|from|source|src)=(?!\d+$).*"
    r"|\w+=(?:amp|print)|(?:page|pg|seite|cpage)=\d+",
    re.I,
)


def absolute(url: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """The http(s) URL that a browser requests for a link on a page in `encoding`, or None."""
    if not url.isascii() and not encoding.startswith("utf"):
        url = _QUERY.sub(lambda parts: parts[1] + _NOT_ASCII.sub(partial(_encoded, encoding), parts[2]), url)
    try:
        parts = _WEB_URL.match(join_url(base or url, url))
    except ValueError:
        return None
    if parts is None:
        return None
    path, mark, query = parts[2].partition("?")
    return parts[1] + path.replace("|", "%7C") + mark + query  # Chromium escapes this beyond the standard.


def _encoded(encoding: str, text: re.Match[str]) -> str:
    """`text` escaped in `encoding`, as ada knows only UTF-8. A character that it lacks becomes `&#...;`."""
    own = _shift_jis_of_browsers() if encoding == "cp932" else {}
    pieces = list(text[0]) if own else [text[0]]
    parts = (own.get(piece) or piece.encode(encoding, "xmlcharrefreplace") for piece in pieces)
    return re.sub(r"&%23(\d+);", r"%26%23\1%3B", quote(b"".join(parts), safe=_SAFE_IN_QUERY))


@cache
def _shift_jis_of_browsers() -> dict[str, bytes]:
    """The codes in which browsers differ from Python. For kanji with two, they take IBM's, not NEC's."""
    codes = (code.to_bytes(2) for code in range(0xFA40, 0xFC4C))
    ibm = {code.decode("cp932", "replace"): code for code in codes}
    twins = {text: code for text, code in ibm.items() if text.encode("cp932", "replace")[0] in b"\xed\xee"}
    return twins | {"¥": b"\\", "‾": b"~"}


def normalize(url: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """The URL under which a page is fetched, stored and listed: as the site spells it, less tracking.

    Escapes, the order of parameters, letter case and a trailing slash stay, because servers tell them apart.
    """
    if (address := absolute(url, base, encoding)) is None:
        return None
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _NOISE.fullmatch(pair))
    return _PATH_SESSION.sub("", path) + (f"?{kept}" if kept.strip("&") else "")


def url_key(url: str) -> str:
    """Equal for the spellings of one URL. Nearly all URLs in a state of format 1 have this form."""
    if _NEEDS_NO_KEY.fullmatch(url) and "&&" not in url and "?&" not in url:
        return url
    path, _, query = path_and_query(url).partition("?")
    pairs = "&".join(filter(None, query.split("&")))
    tidy = _PERCENT.sub(_tidy_escape, path + (f"?{pairs}" if pairs else ""))
    return origin(url) + quote(tidy, safe="%/?:@!$&'()*+,;=", errors="replace").replace("%27", "'")


def origin(url: str) -> str:
    """The scheme, host and port of a normalized URL."""
    return "/".join(url.split("/", 3)[:3])


def path_and_query(url: str) -> str:
    return url[len(origin(url)) :]


def folder_of(url: str) -> str:
    """`url` up to the last slash of its path."""
    return url.partition("?")[0].rpartition("/")[0] + "/"


@lru_cache(maxsize=1024)
def site_key(site_origin: str) -> str:
    """What the http, https, www and bare forms of one origin have in common."""
    return site_origin.partition("://")[2].removeprefix("www.")


def is_same_site(one: str, other: str) -> bool:
    return site_key(origin(one)) == site_key(origin(other))


def original_of(url: str) -> str | None:
    """The URL that `url` would be an AMP, print, page-2 or referral copy of, if it has such a form.

    The form alone proves nothing: `/story/2` is a copy only if `/story` is the same article.
    """
    path, _, query = path_and_query(url).partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _COPY_PARAMETER.fullmatch(pair))
    if kept == query and (plain := _COMMENTS_IN_QUERY.sub("", query)) != query:
        kept = plain
    elif kept == query:
        path = _COPY_PATH.sub("", path, count=1) or "/"
    original = origin(url) + path + (f"?{kept}" if kept else "")
    return original if original != url else None


def is_marked_copy(url: str) -> bool:
    """Whether its form says that it is a copy. A bare `/7` is far more often story 7 than page 7."""
    original = original_of(url)
    return original is not None and not re.fullmatch(r"[\d/]+", url.removeprefix(original.rstrip("/")))


def _tidy_escape(match: re.Match[str]) -> str:
    if match[1] is None:
        return "%25"
    character = chr(int(match[1], 16))
    return character if character in _UNRESERVED else match[0].upper()


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a pattern in the style of robots.txt, or a regular expression after `re:`."""
    if pattern.startswith("re:"):
        try:
            return re.compile(pattern.removeprefix("re:"))
        except re.error as error:
            raise ValueError(f"{pattern!r} is no regular expression: {error}") from None
    if not pattern.strip():
        raise ValueError("a pattern cannot be empty")
    if re.search(r"^\^|\\|\.[*+]|\(.*\|.*\)|\[.+\]", pattern):
        raise ValueError(f"{pattern!r} looks like a regular expression; write it as 're:{pattern}'")
    if re.match(r"https?://", pattern):
        pattern = path_and_query(pattern)
    body = "(.*)".join(map(re.escape, unquote(pattern).removesuffix("$").split("*")))
    start, end = "^" if pattern.startswith("/") else "", "$" if pattern.endswith("$") else ""
    return re.compile(start + body + end)


def first_match(patterns: Iterable[str], url: str) -> str | None:
    """The first pattern that matches the path and query of `url`."""
    for pattern in patterns:
        if compile_pattern(pattern).search(unquote(path_and_query(url))):
            return pattern
    return None


def is_included(patterns: Collection[str], url: str) -> bool:
    """Whether the setting `include` admits `url`. Without patterns it admits all."""
    return not patterns or first_match(patterns, url) is not None
