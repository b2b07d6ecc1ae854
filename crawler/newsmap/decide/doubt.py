"""Knowing when an answer may be wrong, and saying so if that could change the sitemap."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from newsmap.decide.case import Case
from newsmap.decide.instant import Published
from newsmap.site_model.repetition import SEVERAL
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.wording import counted

_THIN = 0.25  # An answer with this chance of being wrong is in doubt.
_TOLERATED = 0.02  # Of the stories. Every large site has some odd pages.


class Doubt(NamedTuple):
    what: str
    """In words that follow "this page"."""
    remedy: str

    def of_one_page(self) -> str:
        return f"This page {self.what}. To settle it, {self.remedy}."


IS_LISTED = Doubt("is listed, but may be no story", "add its URL pattern to `not_articles`, or to `articles`")
IS_LEFT_OUT = Doubt(
    "is left out, but may be a story", "add its URL pattern to `articles`, or to `not_articles`"
)
NO_DATE = Doubt(
    "seems to be a story, but shows no date that is certain", "set `published_selector` or `date_format`"
)
DATE = Doubt("has a date that may not be that of its publication", "set `published_selector`")
HEADLINE = Doubt("has a headline that may be some other text", "set `headline_selector`")


def doubt_about(case: Case, time: Published, *, is_story: bool, is_set: bool) -> Doubt | None:
    """`is_set` says that the user's settings decide whether the page is a story."""
    story, headline, date = (case.answers[name] for name in ("story", "headline", "date"))
    if not is_set and _THIN < story.probability < 1 - _THIN:
        return (IS_LISTED if is_story else IS_LEFT_OUT) if time.when else NO_DATE if is_story else None
    if not is_story:
        return None
    if time.when is None:
        return NO_DATE
    if date.chosen and date.probability < 1 - _THIN:
        return DATE
    is_shared = headline.chosen and "same_on_most_pages" in headline.options[0].option.features
    is_declared = headline.chosen and (headline.chosen.has("equals_metadata") or not headline.chosen.is_shown)
    return HEADLINE if (is_shared and not is_declared) or headline.probability < 1 - _THIN else None


class Doubts:
    """Those about the pages of one run."""

    def __init__(self, pages: Iterable[tuple[str, Doubt]] = ()) -> None:
        self._counts: Counter[Doubt] = Counter()
        self._examples: dict[Doubt, str] = {}
        for url, doubt in pages:
            self.add(url, doubt)

    def add(self, url: str, doubt: Doubt | None) -> None:
        if doubt:
            self._counts[doubt] += 1
            self._examples[doubt] = min(url, self._examples.get(doubt, url))

    def messages(self, stories: int) -> Iterator[Message]:
        """They ask for attention if they concern more than a few of the site's `stories`."""
        count = self._counts.total() - (self._counts[NO_DATE] if self._counts[NO_DATE] < SEVERAL else 0)
        severity = Severity.ATTENTION if count > _TOLERATED * stories else Severity.NOTE
        for doubt, count in sorted(self._counts.items()):
            others = f" The same holds for {counted(count - 1, 'other page')}." if count > 1 else ""
            text = f"{self._examples[doubt]} {doubt.what}.{others} To settle it, {doubt.remedy}."
            yield Message(severity, text, rule=f"doubt: {doubt.remedy}")
