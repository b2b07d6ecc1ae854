"""Telling a story's link from a calendar's, where both have a URL that ends with a date."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from newsmap.discovery.url_patterns import calendar_span, series
from newsmap.evidence.page import Evidence
from newsmap.evidence.titles import words_in
from newsmap.evidence.urls import NUMBER, first_folder
from newsmap.extract.dates.vocabulary import time_words
from newsmap.site_model.names import language_of
from newsmap.site_model.repetition import SEVERAL

_MOST_STORIES = 20  # More in one list are the days of a programme.
_STORY_TEXT = 300  # Characters. A page with more may be a story that links to its sequel.


def dated_stories(page: Evidence) -> Iterator[str]:
    """Those of its URLs that end with a date, and yet have a headline.

    A calendar fills a list with many such links, with ones that differ only in their dates, or with other
    days on the page of a day.
    """
    slots = defaultdict[str, dict[str, str]](dict)
    for url, link in page.teasers:
        if link.is_headline:
            slots[link.slot][url] = link.title
    for titles in slots.values():
        dated = {url: titles[url] for url in filter(calendar_span, titles)}
        days = _calendar_days(dated, page)
        yield from (url for url in dated if url not in days or 2 * len(days) < len(titles))


def _calendar_days(titles: dict[str, str], page: Evidence) -> set[str]:
    if len(titles) > _MOST_STORIES:
        return set(titles)
    if len(alike := _differing_only_in_dates(titles, language_of(page) or "en")) >= SEVERAL:
        return alike
    is_lone = len(titles) == 1
    if not calendar_span(page.url) or (is_lone and (page.text_length or 0) >= _STORY_TEXT):
        return set()
    form = series if is_lone else first_folder  # Several may lead to other views, such as of a week.
    return {url for url in titles if form(url) == form(page.url)}


def _differing_only_in_dates(titles: dict[str, str], language: str) -> set[str]:
    words = {url: set(words_in(time_words(language).sub("", title))) for url, title in titles.items()}
    uses = Counter(word for own in words.values() for word in own)
    return {url for url, own in words.items() if all(uses[word] > 1 or NUMBER.search(word) for word in own)}
