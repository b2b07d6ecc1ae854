"""Telling a story's link from a calendar's, where both have a URL that ends with a date."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from newsmap.discovery.url_patterns import calendar_span, series
from newsmap.evidence.page import Evidence
from newsmap.evidence.titles import words_in
from newsmap.evidence.urls import NUMBER
from newsmap.extract.dates.vocabulary import time_words
from newsmap.site_model.names import language_of
from newsmap.site_model.repetition import SEVERAL


def dated_stories(page: Evidence) -> Iterator[str]:
    """Those of its URLs that end with a date, and yet have a headline.

    A calendar fills a list with links that differ only in their dates, and leads on to its own other days.
    """
    slots = defaultdict[str, dict[str, str]](dict)
    for url, link in page.teasers:
        if link.is_headline:
            slots[link.slot][url] = link.title
    for titles in slots.values():
        dated = {url: titles[url] for url in titles if calendar_span(url) and series(url) != series(page.url)}
        alike = _differing_only_in_dates(dated, language_of(page) or "en")
        is_calendar = len(alike) >= max(SEVERAL, len(titles) / 2)
        yield from (url for url in dated if not (is_calendar and url in alike))


def _differing_only_in_dates(titles: dict[str, str], language: str) -> set[str]:
    words = {url: set(words_in(time_words(language).sub("", title))) for url, title in titles.items()}
    uses = Counter(word for own in words.values() for word in own)
    return {url for url, own in words.items() if all(uses[word] > 1 or NUMBER.search(word) for word in own)}
