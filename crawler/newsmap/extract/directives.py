"""What a page tells search engines: its canonical URL, its translations and its robots rules."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from newsmap.extract.metadata import Metadata
from newsmap.extract.text import MAX_ITEMS, MAX_LINE
from newsmap.site_model.evidence import Candidate
from newsmap_pipelines.urls import normalize, path_and_query

_AGENTS = ("robots", "googlebot", "googlebot-news")
_LINK = re.compile(r"<([^<>]*)>([^<]*)")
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
    unavailable_after: list[str]


def canonical(metadata: Metadata) -> Candidate | None:
    page = metadata.page
    header = _LINK.findall(page.headers.get("link", ""))
    declared = [
        *(Candidate("link rel=canonical", each.get("href", "")) for each in metadata.links["canonical"]),
        *(Candidate("Link header", url) for url, parameters in header if _CANONICAL.search(parameters)),
    ]
    shared = metadata.candidates("og:url")
    for candidate in declared + shared:
        url = normalize(candidate.value, page.base_url) if candidate.value.strip() else None
        # Templates often put the home page into og:url everywhere, and Google does not go by it.
        if url and not (candidate in shared and path_and_query(url) == "/"):
            return candidate._replace(value=url)
    return None


def alternates(metadata: Metadata) -> dict[str, str]:
    return {
        code: url
        for link in metadata.links["alternate"][:MAX_ITEMS]
        if _HREFLANG.fullmatch(code := link.get("hreflang", "").strip().replace("_", "-"))
        and (href := link.get("href"))
        and (url := normalize(href, metadata.page.base_url))
    }


def robots_rules(metadata: Metadata) -> RobotsRules:
    """The rules for Google News. They add up, wherever they stand."""
    noindex, noimageindex, deadlines = "", False, []
    for source, rules in _rules_for_google(metadata):
        words = set(re.findall(r"[\w-]+", _VALUE.sub("", rules.lower())))
        if not noindex and words & {"noindex", "none"}:
            noindex = f"{source} says {rules.strip()[:MAX_LINE]}"
        noimageindex |= "noimageindex" in words
        deadlines += _UNAVAILABLE.findall(rules)
    return RobotsRules(noindex, noimageindex, deadlines)


def _rules_for_google(metadata: Metadata) -> Iterator[tuple[str, str]]:
    for name in (*_AGENTS, "x-robots-tag"):
        for rules in metadata.values(name):
            yield f"the meta tag {name}", rules
    for line in metadata.page.headers.get("x-robots-tag", "").split("\n"):
        parts = ["robots", *_AGENT_PREFIX.split(line)]
        for agent, rules in zip(parts[::2], parts[1::2], strict=True):
            if agent.lower() in _AGENTS:
                yield "the header X-Robots-Tag", rules
