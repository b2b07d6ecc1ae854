"""The file `_redirects` of Netlify and Cloudflare Pages. Cloudflare skips lines with a query or with 410."""

import re
from collections.abc import Iterator

from newsmap.redirects.maps.rules import Rule, Rules
from newsmap_pipelines.urls import is_same_site, path_and_query

CLOUDFLARE_LIMIT = 2000
_WILDCARD = re.compile(r"\*|:[A-Za-z]")  # Neither host has an escape for these.
_QUERY = re.compile(r"[^=&]+=[^&]+(?:&[^=&]+=[^&]+)*")
_LONGEST = 1000


def lines(rules: Rules) -> Iterator[str]:
    yield "# Written by newsmap. Save this file as _redirects in the folder that is published."
    for with_query in (True, False):  # The first rule that fits counts.
        for rule in rules:
            if ("?" in rule.url) == with_query and not _adds_only_a_slash(rule):
                found = list(dict.fromkeys(_lines(rule)))
                if found and max(map(len, found)) <= _LONGEST:
                    yield from found
                else:
                    rules.left_out += 1


def _lines(rule: Rule) -> Iterator[str]:
    """A rule without a query holds for every query, so it must not be written where that would be wrong."""
    if _WILDCARD.search(path_and_query(rule.url)) or not (rule.is_whole_path or "?" in rule.url):
        return
    target = rule.target or "/404.html"
    target = path_and_query(target) if rule.target and is_same_site(target, rule.url) else target
    status = 301 if rule.target else 410
    for url in rule.spellings():
        path, _, query = path_and_query(url).partition("?")
        if not query:
            yield f"{path} {target} {status}"
        elif _QUERY.fullmatch(query):  # Without the mark, Netlify would serve the file that has this path.
            yield f"{path} {query.replace('&', ' ')} {target} {status}!"


def _adds_only_a_slash(rule: Rule) -> bool:
    """Both hosts do that by themselves, and Netlify would redirect for ever."""
    old, new = (path_and_query(each).rstrip("/") for each in (rule.url, rule.target or ""))
    return rule.target is not None and is_same_site(rule.url, rule.target) and old == new
