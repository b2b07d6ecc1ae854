"""What a page tells search engines: its canonical URL, its translations and its robots rules."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from newsmap.evidence.page import Candidate
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.metadata import Metadata
from newsmap.extract.text import MAX_ITEMS, MAX_LINE
from newsmap_pipelines.urls import is_same_site, normalize, path_and_query, url_key

_AGENTS = ("robots", "googlebot")
_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_ALTERNATE_ATTRIBUTES = ("hreflang", "lang", "media", "type")
_ALTERNATE_PARAMETER = re.compile(rf";\s*(?:{'|'.join(_ALTERNATE_ATTRIBUTES)})\s*=", re.I)
_CANONICAL = re.compile(r"""\brel\s*=\s*["']?[\w ]*\bcanonical\b""", re.I)
_RULES_WITH_VALUES = r"unavailable_after|max-(?:snippet|image-preview|video-preview)"
_AGENT_PREFIX = re.compile(rf"(?:^|,)\s*(?!{_RULES_WITH_VALUES})([a-z][\w-]*)\s*:", re.I)
_VALUE = re.compile(r"max-[\w-]+\s*:\s*[\w-]+")
_UNAVAILABLE = re.compile(r"unavailable_after\s*:\s*(.+)", re.I)
_HREFLANG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,4}){0,2}|x-default", re.I)


class RobotsRules(NamedTuple):
    noindex: str
    """The tag or header that forbids indexing, if any."""
    noimageindex: bool
    unavailable_after: str | None


def canonical(metadata: Metadata) -> Candidate | None:
    """The canonical URL. Like Google, it ignores links that differ."""
    page, (rule, urls) = metadata.page, canonical_links(metadata)
    if urls:
        return None if rival_of(urls) else Candidate(rule, urls[0])
    # Google does not go by og:url, so it only helps to tell copies. Templates often put the home page there.
    url = (href := metadata.value("og:url")) and normalize(href, page.base_url)
    is_usable = url and path_and_query(url) != "/" and (not page.url or is_same_site(url, page.url))
    return Candidate("og:url", url) if url and is_usable else None


def canonical_links(metadata: Metadata) -> tuple[str, list[str]]:
    """Where they stand, and their URLs. Google ignores those in the body, and those of alternates."""
    page = metadata.page
    tags = (
        page.link(href)
        for link in metadata.links["canonical"]
        if (href := link.get("href", "").strip())
        and next(link.iterancestors("body"), None) is None
        and not any(map(link.get, _ALTERNATE_ATTRIBUTES))
    )
    if in_tags := list(filter(None, tags)):
        return "link rel=canonical", in_tags
    in_header = (
        normalize(href, page.base_url)
        for href, parameters in _LINK.findall(page.headers.get("link", ""))
        if href.strip() and _CANONICAL.search(parameters) and not _ALTERNATE_PARAMETER.search(parameters)
    )
    return "Link header", list(filter(None, in_header))


def rival_of(urls: list[str]) -> str | None:
    """One that names another page than the first does. Another scheme makes no other page."""
    keys = [url_key(url).partition("://")[2] for url in urls]
    return next((url for url, key in zip(urls, keys, strict=True) if key != keys[0]), None)


def alternates(metadata: Metadata) -> dict[str, str]:
    return {
        code: url
        for link in metadata.links["alternate"][:MAX_ITEMS]
        if _HREFLANG.fullmatch(code := link.get("hreflang", "").strip().replace("_", "-"))
        and (href := link.get("href"))
        and (url := normalize(href, metadata.page.base_url))
    }


def robots_rules(metadata: Metadata, *, is_news: bool) -> RobotsRules:
    """The rules for Google's search, or for Google News too. They add up, wherever they stand."""
    noindex, noimageindex, deadlines = "", False, []
    for source, rules in rules_for_google(metadata, is_news=is_news):
        if not noindex and says_noindex(rules):
            noindex = f"{source} says {rules.strip()[:MAX_LINE]}"
        noimageindex |= "noimageindex" in _words(rules)
        deadlines += _UNAVAILABLE.findall(rules)
    times = map(DateParser(metadata.page.fetched_at).value, deadlines)
    return RobotsRules(noindex, noimageindex, min(filter(None, times), default=None))


def rules_for_google(metadata: Metadata, *, is_news: bool) -> Iterator[tuple[str, str]]:
    """Each tag or header that binds Google, with its text."""
    agents = ("googlebot-news",) * is_news
    for name in (*_AGENTS, *agents, "x-robots-tag"):
        for rules in metadata.values(name):
            yield f"the meta tag {name}", rules
    for rules in header_rules(metadata.page.headers, *agents):
        yield "the header X-Robots-Tag", rules


def header_rules(headers: Mapping[str, str], *agents: str) -> Iterator[str]:
    """The parts of X-Robots-Tag that bind all crawlers, Googlebot or one of `agents`."""
    for line in headers.get("x-robots-tag", "").split("\n"):
        parts = ["robots", *_AGENT_PREFIX.split(line)]
        for agent, rules in zip(parts[::2], parts[1::2], strict=True):
            if agent.lower() in (*_AGENTS, *agents):
                yield rules


def says_noindex(rules: str) -> bool:
    return not _words(rules).isdisjoint(("noindex", "none"))


def _words(rules: str) -> set[str]:
    return set(re.findall(r"[\w-]+", _VALUE.sub("", rules.lower())))
