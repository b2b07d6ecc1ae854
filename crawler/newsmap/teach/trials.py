"""Trying a selector on the other pages, whose right values nobody has given."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from newsmap.config import Config
from newsmap.config.selectors import SelectorRule
from newsmap.evidence.page import FIXED
from newsmap.evidence.times import SAME_DAY, SAME_MINUTE, closeness
from newsmap.evidence.titles import key, parts
from newsmap.extract.selectors import select
from newsmap.teach.sample import FetchedPage, Sample
from newsmap.teach.selectors import Selector, context_of
from newsmap_pipelines.reasons import Reason

Worths = dict[FetchedPage, float]
"""What each page says for a selector or against it. A value in the same place as the example's is worth 1."""

_VARIED, _STATED, _UNCHANGED, _PRECISE = 0.5, 0.5, 0.3, 0.3
_REPEATED, _LATER, _ELSEWHERE, _OTHER_LABEL = -1, -1, -1.5, -2.5
_DATE_ON_A_LIST = -0.3  # It may make the list look like a story.


def is_same(field: str, one: str, other: str) -> bool:
    """A date may be in another time zone, or lack its time."""
    if field == "published" and "|" not in one + other:
        with suppress(ValueError):  # Either may be no date.
            return closeness(one, other) >= (SAME_MINUTE if "T" in one and "T" in other else SAME_DAY)
    return one == other


class Trials:
    def __init__(self, field: str, page: FetchedPage, sample: Sample) -> None:
        self._field, self._page, self.alike = field, page, sample.like(page)
        self.others = [other for other in sample.fetched.values() if other is not page]
        self.stories = [other for other in self.others if other.reading.article or other in self.alike]
        self._values: dict[tuple[str, str, str | None], str | None] = {}

    def value(self, rule: SelectorRule, page: FetchedPage) -> str | None:
        if (asked := (page.url, rule.selector, rule.date_format)) not in self._values:
            found = select(page.tree, rule, page.parser)
            self._values[asked] = found[0] if found else None
        return self._values[asked]

    def deciding(self, config: Config, page: FetchedPage) -> tuple[SelectorRule | None, str | None]:
        """The first of the selectors in `config` that finds a value, and that value."""
        rules = config.selectors_for(self._field, page.url)
        return next(((rule, value) for rule in rules if (value := self.value(rule, page))), (None, None))

    def is_as_before(self, value: str, page: FetchedPage) -> bool:
        return is_same(self._field, value, page.shown(self._field))

    def judged(self, selectors: Iterable[Selector]) -> dict[Selector, Worths]:
        """Of those that give the same values only the first, and none that fits the example by chance."""
        distinct: dict[tuple[str | None, ...], Selector] = {}
        for selector in filter(self._may_hold, selectors):
            distinct.setdefault(tuple(self.value(selector.rule, other) for other in self.others), selector)
        judged = {selector: self._worths(selector) for selector in distinct.values()}
        for other in self.others if self._field == "published" else ():  # The later date is an update's.
            backed = (selector for selector in judged if judged[selector].get(other, 0) > 0)
            dates = {selector: str(self.value(selector.rule, other)) for selector in backed}
            first = min(dates.values(), default="")
            for selector, date in dates.items():
                if date[:10] > first[:10] and not is_same(self._field, date, first):
                    judged[selector][other] += _LATER
        return judged

    def _may_hold(self, selector: Selector) -> bool:
        """It must not go by this story's own words, or give one headline or picture to most stories."""
        own, values = (
            self.value(selector.rule, self._page),
            [self.value(selector.rule, page) for page in self.stories],
        )
        if self._field != "published" and values.count(own) > max(len(values) / 2, 2):
            return False
        return any(values) or not (selector.goes_by_words and values)

    def _worths(self, selector: Selector) -> Worths:
        example, worths = context_of(selector, self._page), Worths()
        values = {other: value for other in self.others if (value := self.value(selector.rule, other))}
        texts = {(value, page.evidence.fingerprint) for page, value in values.items()}
        counts = Counter([self.value(selector.rule, self._page), *(value for value, _ in texts)])
        for other, value in values.items():
            context, support = context_of(selector, other), self._support(value, other)
            if other not in self.stories and other.reading.reason is Reason.LISTING:
                worths[other] = _DATE_ON_A_LIST if self._field == "published" else 0
            elif self._field != "published" and counts[value] > 1:
                worths[other] = _REPEATED
            elif example and context and example.slot == context.slot:
                is_relabelled = example.label and context.label and example.label != context.label
                worths[other] = 1 + support + _VARIED / counts[value] + (_OTHER_LABEL if is_relabelled else 0)
            elif support > 0 or other not in self.stories or self.is_as_before(value, other):
                worths[other] = max(support, 0)
            else:
                worths[other] = _ELSEWHERE
        return worths

    def _support(self, value: str, page: FetchedPage) -> float:
        """Whether a feed, a teaser or the metadata gives the same. A time and a zone count for a date too."""
        evidence, mentions = page.evidence, page.mentions
        if self._field == "image":
            return _STATED if value == page.reading.image else 0
        if self._field == "headline":
            declared = [own.value for own in evidence.headlines if not own.is_shown and not own.has(FIXED)]
            is_title = key(value) in map(key, [*mentions.titles, *declared, *parts(evidence.title)])
            return 1 if is_title else _UNCHANGED if value == page.reading.headline else 0
        time = value.partition("|")[0].partition("T")[2]
        precision = _PRECISE * (bool(time) + (len(time) > len("12:00:00")))
        if fed := mentions.feed_time:
            return 1 + precision if closeness(value, fed.isoformat()) else -1
        stated = [own.value for own in evidence.dates if own.has("declared_published") or own.slot == "URL"]
        stated += [teaser.date for teaser in mentions.teasers if teaser.date]
        return precision + (_STATED if any(closeness(value, own) >= SAME_DAY for own in stated) else 0)
