"""Choosing the selector for a value, and its place among the settings."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from newsmap.config import Config
from newsmap.config.reading import Template
from newsmap.config.selectors import WHOLE_SITE, SelectorRule
from newsmap.evidence.page import FIXED
from newsmap.evidence.times import SAME_DAY, SAME_MINUTE, closeness
from newsmap.evidence.titles import key, parts
from newsmap.extract.selectors import select
from newsmap.teach.patterns import is_folder, patterns_for, series_of
from newsmap.teach.sample import NONE, FetchedPage, Sample
from newsmap.teach.selectors import Selector, context_of, selectors_for
from newsmap.teach.values import Wanted
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import first_match

Settings = dict[str, Any]

_COST = 0.1  # A selector's cost, in pages that it reads right.
_MOST = 0.8  # A selector for some URLs must match on this share of their stories.
_FINALISTS = 30


class _Option(NamedTuple):
    settings: Settings
    rule: SelectorRule
    cost: float
    """Of the way in which the settings grow."""


class FieldLesson:
    def __init__(self, wanted: Wanted, page: FetchedPage, sample: Sample) -> None:
        self._wanted, self._field, self._page = wanted, wanted.field, page
        self._config, self._name = sample.config, f"{wanted.field}_selector"
        self._others = [other for other in sample.fetched.values() if other is not page]
        self._alike = sample.like(page)
        self._stories = [other for other in self._others if other.reading.article or other in self._alike]
        self._values: dict[tuple[str, str, str | None], str | None] = {}
        taught = {example.page for example in self._config.examples if self._field in example.values}
        self._earlier = [other for other in self._others if other.path in taught]
        self._is_unchecked = bool(taught - {page.path, *(other.path for other in self._earlier)})

    def settings(self) -> Settings:
        """Those that read the value here, do best on the other pages, and keep the earlier examples right."""
        if not (selectors := selectors_for(self._wanted, self._page)):
            raise NewsmapError(self._not_found())
        scored = [
            (self._score(option, worth) - _COST * (selector.cost + option.cost), option.settings)
            for selector, worth in self._finalists(selectors)
            for option in self._options(selector.rule)
            if self._keeps_examples(option)
        ]
        if not scored:
            earlier = ", ".join(other.url for other in self._earlier)
            rivals = f"the earlier examples: {earlier}" if earlier else "the rest of the page"
            advice = " If one of those was a mistake, teach it again." * bool(earlier)
            raise NewsmapError(f"No selector and no URL pattern separates this value from {rivals}.{advice}")
        return max(scored, key=lambda pair: pair[0])[1]

    def _not_found(self) -> str:
        typed, offered = self._wanted.typed, self._page.reading.candidates[self._field]
        close = get_close_matches(
            typed, [own.value for own in offered if own.is_shown and "|" not in own.value], n=1
        )
        hint = f" The closest is “{close[0]}”." if close else ""
        return f"“{typed}” is not on {self._page.url}.{hint}"

    def _value(self, rule: SelectorRule, page: FetchedPage) -> str | None:
        if (asked := (page.url, rule.selector, rule.date_format)) not in self._values:
            found = select(page.tree, rule, page.parser)
            self._values[asked] = found[0] if found else None
        return self._values[asked]

    def _deciding(self, config: Config, page: FetchedPage) -> tuple[SelectorRule | None, str | None]:
        rules = config.selectors_for(self._field, page.url)
        return next(((rule, value) for rule in rules if (value := self._value(rule, page))), (None, None))

    def _finalists(self, selectors: list[Selector]) -> list[tuple[Selector, dict[str, float]]]:
        """The sturdiest of those that give the same values, with what each page says for or against it."""
        distinct: dict[tuple[str | None, ...], Selector] = {}
        for selector in selectors:
            values = tuple(self._value(selector.rule, other) for other in self._others)
            if any(values) or not (selector.goes_by_words and self._stories):
                distinct.setdefault(values, selector)
        worths = {selector: self._worths(selector) for selector in distinct.values()}
        for other in self._others if self._field == "published" else ():  # The later date is an update's.
            days = {own: self._day(own, other) for own in worths if worths[own].get(other.url, 0) > 0}
            for selector in (own for own in days if days[own] > min(days.values())):
                worths[selector][other.url] -= 0.5
        return sorted(worths.items(), key=lambda pair: _COST * pair[0].cost - sum(pair[1].values()))[
            :_FINALISTS
        ]

    def _day(self, selector: Selector, page: FetchedPage) -> str:
        return (self._value(selector.rule, page) or "")[:10]

    def _worths(self, selector: Selector) -> dict[str, float]:
        own, worths = context_of(selector, self._page), {}
        values = {other: value for other in self._others if (value := self._value(selector.rule, other))}
        texts = {(value, page.evidence.fingerprint) for page, value in values.items()}
        counts = Counter([self._value(selector.rule, self._page), *(value for value, _ in texts)])
        for other, value in values.items():
            context, support = context_of(selector, other), self._support(value, other)
            if other not in self._stories and other.reading.reason is Reason.LISTING:
                worths[other.url] = -0.3 * (
                    self._field == "published"
                )  # A date may make it look like a story.
            elif self._field != "published" and counts[value] > 1:
                worths[other.url] = -1
            elif own and context and own.slot == context.slot:
                is_other_label = bool(own.label and context.label) and own.label != context.label
                worths[other.url] = 1 + support + 0.5 / counts[value] - 2.5 * is_other_label
                worths[other.url] += 0.3 * (self._field == "published" and "T" in value)
            else:
                is_harmless = other not in self._stories or self._is_as_before(value, other)
                worths[other.url] = support if support > 0 else 0 if is_harmless else -1.5
        return worths

    def _is_as_before(self, value: str, page: FetchedPage) -> bool:
        before = page.shown(self._field)
        if self._field != "published" or before == NONE:
            return value == before
        return "|" not in value and closeness(value, before) >= (
            SAME_MINUTE if "T" in value and "T" in before else SAME_DAY
        )

    def _support(self, value: str, page: FetchedPage) -> float:
        """Whether a feed, a teaser or the metadata gives the same."""
        evidence, mentions = page.evidence, page.mentions
        if self._field == "image":
            return 0.5 * (value == page.reading.image)
        if self._field == "headline":
            declared = [
                text.value for text in evidence.headlines if not text.is_shown and not text.has(FIXED)
            ]
            titles = [*mentions.titles, *declared, *parts(evidence.title)]
            return 1 if key(value) in map(key, titles) else 0.3 * (value == page.reading.headline)
        if fed := mentions.feed_time:
            return 1 if closeness(value, fed.isoformat()) else -1
        stated = [
            date.value for date in evidence.dates if date.has("declared_published") or date.slot == "URL"
        ]
        stated += [teaser.date for teaser in mentions.teasers if teaser.date]
        return 0.5 * any(closeness(value, other) >= SAME_DAY for other in stated)

    def _options(self, rule: SelectorRule) -> Iterator[_Option]:
        """In place of a selector that is there, for the whole site, or in a new template."""
        config, page = self._config, self._page
        values = {self._name: rule.selector} | ({"date_format": rule.date_format} if rule.date_format else {})
        is_free = getattr(config, self._name) is None and not (rule.date_format and config.date_format)
        if (is_free or not self._is_unchecked) and self._matches_most(rule, WHOLE_SITE):
            yield _Option(values, rule._replace(pattern=WHOLE_SITE), 0)
        templates = list(config.templates)
        for at, old in enumerate(templates):
            placed, is_free = rule._replace(pattern=old.pattern), getattr(old, self._name) is None
            if (
                placed.is_for(page.url)
                and (is_free or not self._is_unchecked)
                and self._matches_most(rule, old.pattern)
            ):
                new = old.model_copy(
                    update=({"date_format": None} if self._field == "published" else {}) | values
                )
                yield _Option({"templates": (*templates[:at], new, *templates[at + 1 :])}, placed, 1)
        alike = [other.url for other in self._alike]
        for pattern, cost in self._scopes(rule, alike):
            new, placed = Template(pattern=pattern, **values), rule._replace(pattern=pattern)
            yield _Option({"templates": (new, *templates)}, placed, cost + 20 * self._is_unchecked)
            yield _Option({"templates": (*templates, new)}, placed, cost + 0.5)

    def _scopes(self, rule: SelectorRule, alike: list[str]) -> Iterator[tuple[str | None, float]]:
        """A pattern costs more if it lacks pages like this one. Of equal ones, the plainest is enough."""
        yield None, 3
        seen = set()
        for pattern in patterns_for(self._page.url):
            covered = frozenset(other.url for other in self._others if first_match([pattern], other.url))
            lacking = sum(not first_match([pattern], url) for url in alike)
            if (covered, lacking) not in seen and self._matches_most(rule, pattern):
                seen.add((covered, lacking))
                is_by_chance = not is_folder(pattern) and pattern not in series_of(self._page.url)
                yield pattern, 2 + 2 * bool(lacking) + 20 * lacking / len(alike) + 25 * is_by_chance

    def _matches_most(self, rule: SelectorRule, pattern: str | None) -> bool:
        """Otherwise a run that reads only the other stories would report that it matches nothing."""
        stories = [other for other in self._stories if rule._replace(pattern=pattern).is_for(other.url)]
        matched = sum(bool(self._value(rule, other)) for other in stories)
        return pattern is None or matched + 1 >= _MOST * (len(stories) + 1)

    def _keeps_examples(self, option: _Option) -> bool:
        config = self._config.model_copy(update=option.settings)
        value = self._deciding(config, self._page)[1]
        if value is None or self._wanted.distance(value) is None:
            return False
        for earlier in self._earlier:
            before, after = (self._deciding(own, earlier)[1] for own in (self._config, config))
            if before != after and not (after and self._is_as_before(after, earlier)):
                return False
        return True

    def _score(self, option: _Option, worths: dict[str, float]) -> float:
        """A page counts against it if it loses the value that another selector has given it."""
        config, score = self._config.model_copy(update=option.settings), 0.0
        for other in self._others:
            (rule, value), before = self._deciding(config, other), self._deciding(self._config, other)[1]
            if rule and (rule.selector, rule.pattern) == (option.rule.selector, option.rule.pattern):
                score += worths.get(other.url, 0)
            elif value == before and before:
                score += max(worths.get(other.url, 0), 0) * (self._value(option.rule, other) == before)
            elif before:
                score -= 2 * (other in self._stories)
        return score
