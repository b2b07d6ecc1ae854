"""A redirect map as configuration for nginx or Apache. Whatever a URL holds stays text in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import unquote_to_bytes

from newsmap_pipelines.urls import path_and_query

Redirect = tuple[str, str]
"""An old and a new URL, both normalized and so free of spaces, quotes, braces and backslashes."""

_NGINX_HEAD = """\
# Written by newsmap. Include this file in the http block, above any other map, and add to the
# old site's server block:
#
#     if ($newsmap_target) { return 301 $newsmap_target; }
"""
_APACHE_HEAD = """\
# Written by newsmap. Include this file in the old site's VirtualHost, above its other rewrite rules.
RewriteEngine On"""


def as_served(url: str) -> tuple[bytes, str]:
    """The path and the query as both servers see them: the path decoded, with its slashes merged."""
    path, _, query = path_and_query(url).partition("?")
    return re.sub(b"//+", b"/", unquote_to_bytes(path)), query


def nginx(redirects: Sequence[Redirect]) -> Iterator[str]:
    """Two hash maps: one by path and query, and for all other requests one by path alone."""
    by_query, by_path = {}, {}
    whole_path = _whole_paths(redirects)
    for old, new in redirects:
        path, query = as_served(old)
        if old in whole_path:
            by_path[path] = new
        else:
            by_query[path + b"?" + query.encode()] = new
    # nginx looks plain keys up in lower case, which must not catch a new URL or confuse two old ones.
    served = {as_served(url) for redirect in redirects for url in redirect}
    spellings = Counter(key.lower() for key in {path for path, _ in served})
    spellings.update((path + b"?" + query.encode()).lower() for path, query in served)
    longest = max(map(len, (*by_query, *by_path)), default=0)

    yield _NGINX_HEAD
    yield f"map_hash_bucket_size {max(1024, 1 << (4 * longest).bit_length())};"
    yield f"map_hash_max_size {max(2048, 2 * len(redirects))};"
    if any("$" in new for _, new in redirects):
        yield 'geo $newsmap_dollar { default "$"; }  # nginx has no escape for this sign.'
    for source, variable, default, targets in (
        ("$uri", "$newsmap_by_path", '""', by_path),
        ('"$uri?$args"', "$newsmap_target", "$newsmap_by_path", by_query),
    ):
        yield f"\nmap {source} {variable} {{\n    default {default};"
        for key, new in targets.items():
            target = new.replace("$", "${newsmap_dollar}")
            yield f'    "{_nginx_key(key, match_case=spellings[key.lower()] > 1)}" "{target}";'
        yield "}"


def apache(redirects: Sequence[Redirect]) -> Iterator[str]:
    """Rules for mod_rewrite. Those that look at the query come first."""
    whole_path = _whole_paths(redirects)
    yield _APACHE_HEAD
    for old, new in sorted(redirects, key=lambda redirect: redirect[0] in whole_path):
        path, query = as_served(old)
        if old not in whole_path:
            yield f'RewriteCond %{{QUERY_STRING}} "^{_literal(query.encode())}$"'
        target = re.sub(r"[%$]", r"\\\g<0>", new)
        yield f'RewriteRule "^/?{_literal(path[1:])}$" "{target}" [R=301,L,NE,QSD]'


def _whole_paths(redirects: Sequence[Redirect]) -> set[str]:
    """The old URLs that are redirected whatever query a visitor adds, such as `?utm_source=`."""
    with_query = {path for redirect in redirects for path, query in map(as_served, redirect) if query}
    return {old for old, _ in redirects if as_served(old)[0] not in with_query}


def _nginx_key(key: bytes, *, match_case: bool) -> str:
    text = key.decode(errors="replace")
    if match_case or not text.isprintable() or re.search(r'["\\\ufffd]', text):
        return f"~^{_literal(key)}$"
    return text


def _literal(text: bytes) -> str:
    """A regular expression for exactly these bytes, which needs no further quoting."""
    return re.sub(
        rb"[^\w/=&,:~-]", lambda match: rb"\." if match[0] == b"." else rb"\x%02x" % match[0][0], text
    ).decode()
