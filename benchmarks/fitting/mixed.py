"""Sites with a rare second template: a few pages of one real site are moved into a folder of another."""

import random
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.fitting.examples import Example, Label
from benchmarks.fitting.views import View, view_of
from newsmap.evidence.mentions import NO_MENTIONS, Mentions, by_url
from newsmap.evidence.page import Evidence
from newsmap.evidence.urls import is_home
from newsmap_pipelines.urls import origin, path_and_query

_MOVED = (1, 3, 6)  # Stories.
_OTHERS = 8  # Pages that move with them, and are no stories.
_ENOUGH = 10  # A site with fewer stories has no usual template.
_WEIGHT = 0.04  # Against a whole site: most sites have one template.


def mixed_views(examples: list[Example]) -> Iterator[View]:
    """Only the pages that were moved have labels. No feed names them."""
    sites = [site for site in examples if site.kind in ("published", "recorded")]
    sites = [site for site in sites if len(_pages(site, is_story=True)) >= _ENOUGH]
    for site in sites:
        chance, others = random.Random(site.name), [other for other in sites if other.family != site.family]
        for count in _MOVED:
            yield _mixed(site, chance.choice(others), count, chance, has_feeds=False)
        yield _mixed(site, chance.choice(others), chance.choice(_MOVED), chance, has_feeds=True)


def for_fitting(view: View) -> View:
    """Without the label of a story that has no teaser: on a real site, such a page is often a copy."""
    pairs = zip(view.cases, view.labels, strict=True)
    labels = [
        Label(None) if label.is_story and not _is_teased(case.mentions) else label for case, label in pairs
    ]
    return replace(view, labels=labels)


def _is_teased(mentions: Mentions) -> bool:
    return any(link.is_headline for link in mentions.teasers)


def _mixed(site: Example, other: Example, count: int, chance: random.Random, *, has_feeds: bool) -> View:
    stories, rest = (_pages(other, is_story=kind) for kind in (True, False))
    mentions = by_url([*site.teasers.items(), *(site.feeds.items() if has_feeds else ())])
    pages, labels = [*site.pages], dict.fromkeys(site.labels, Label(None))
    for page in chance.sample(stories, count) + chance.sample(rest, min(len(rest), _OTHERS)):
        url = f"{origin(pages[0].url)}/second{path_and_query(page.url)}"
        pages.append(page.model_copy(update={"url": url, "canonical": None}))
        labels[url] = Label(other.labels[page.url].is_story)
        mentions[url] = other.teasers.get(page.url, NO_MENTIONS)
    name = "beside a feed" if has_feeds else f"{count} without a feed"
    return view_of(replace(site, pages=pages, labels=labels), name, pages, mentions, _WEIGHT)


def _pages(site: Example, *, is_story: bool) -> list[Evidence]:
    pages = (page for page in site.pages if site.labels[page.url].is_story is is_story)
    originals = (page for page in pages if not page.canonical or page.canonical.value == page.url)
    return [page for page in originals if not (is_home(page.url) or page.noindex)]
