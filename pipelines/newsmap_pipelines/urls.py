"""One spelling for each URL, what a URL says about its page, and the patterns that users write for URLs."""

import re
import string
from collections.abc import Iterable
from functools import cache, lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
# Most links need neither resolving nor escaping, and a crawl reads millions of them.
_PLAIN = re.compile(
    r"(?P<origin>https?://[\w.:-]+)?/(?P<rest>(?:[\w~,+=-][\w.~,+=-]*+/?)*+(?:\?[\w.~,+=&/:-]+)?)", re.A
)
_PERCENT = re.compile(r"%([0-9a-fA-F]{2})?")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\((?:[A-Z]\(\w+\))+\)(?=/)", re.I)
# `sid` and `s` are also story and section ids on old sites, so only a long token makes them a session.
_NOISE = re.compile(
    r"""(?:utm_\w+|(?:pk|mtm|itm)_\w+|mc_[ce]id|at_(?:medium|campaign|custom\d)|wt[._]z?mc\w*|_ga|_gl|_hs\w+
    |fbclid|gclid|gclsrc|dclid|[gw]braid|msclkid|yclid|twclid|ttclid|igshid|xtor|ocid|cmpid|ncid|mkt_tok
    |phpsessid|jsessionid|aspsessionid\w*|session_?id|sessid|cfid|cftoken|oscsid|zenid)(?:=.*)?
    |(?:sid|s|sess|session)=(?=.*\d)(?=.*[a-z])[a-z0-9]{16,}""",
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


def absolute(url: str, base: str = "") -> str | None:
    """`url` as a valid, escaped http(s) URL without fragment or credentials, or None."""
    if (plain := _PLAIN.fullmatch(url)) and (root := _root_of(plain["origin"] or base)):
        return root + plain["rest"]
    return _resolve(url, base)


@lru_cache(maxsize=256)
def _root_of(url: str) -> str | None:
    return _resolve("/", url)


def _resolve(url: str, base: str) -> str | None:
    try:
        parts = urlsplit(urljoin(base, url.strip()))
        host = (parts.hostname or "").encode("idna").decode("ascii")
        port = parts.port
        path, query = _escape(parts.path or "/"), _escape(parts.query)
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host):
        return None
    if ":" in host:
        host = f"[{host}]"
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host = f"{host}:{port}"
    return urlunsplit((parts.scheme, host, path, query, ""))


def normalize(url: str, base: str = "") -> str | None:
    """The spelling under which a page is fetched, stored and listed: absolute, less tracking and sessions.

    The order of parameters, letter case and a trailing slash stay, because servers tell them apart.
    """
    if (address := absolute(url, base)) is None:
        return None
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _NOISE.fullmatch(pair))
    return _PATH_SESSION.sub("", path) + (f"?{kept}" if kept else "")


def origin(url: str) -> str:
    """The scheme, host and port of a normalized URL."""
    return "/".join(url.split("/", 3)[:3])


def path_and_query(url: str) -> str:
    return url[len(origin(url)) :]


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


def _escape(text: str) -> str:
    return quote(_PERCENT.sub(_tidy_escape, text), safe="%/?:@!$&'()*+,;=")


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
    body = ".*".join(map(re.escape, unquote(pattern).removesuffix("$").split("*")))
    start, end = "^" if pattern.startswith("/") else "", "$" if pattern.endswith("$") else ""
    return re.compile(start + body + end)


def first_match(patterns: Iterable[str], url: str) -> str | None:
    """The first pattern that matches the path and query of `url`."""
    return next(
        (each for each in patterns if compile_pattern(each).search(unquote(path_and_query(url)))), None
    )
