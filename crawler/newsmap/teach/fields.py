"""Choosing the selector for a value, and its place among the settings."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from newsmap.config.reading import Template
from newsmap.config.selectors import WHOLE_SITE, SelectorRule
from newsmap.teach.patterns import is_folder, patterns_for, series_of
from newsmap.teach.sample import FetchedPage, Sample
from newsmap.teach.selectors import selectors_for
from newsmap.teach.trials import Trials, Worths
from newsmap.teach.values import Wanted
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.urls import first_match

Settings = dict[str, Any]

_COST = 0.1  # One unit of cost, in pages that are read right.
_IN_A_TEMPLATE, _NEW_TEMPLATE, _WITHOUT_PATTERN, _TOO_NARROW, _UNSAFE = 1, 2, 3, 4, 25  # Costs.
_LOST = -2  # The worth of a story that loses the value which another selector has given it.
_MOST = 0.8  # A selector for some URLs must match on this share of their stories.
_FINALISTS = 30


class _Option(NamedTuple):
    settings: Settings
    rule: SelectorRule
    cost: float


class FieldLesson:
    def __init__(self, wanted: Wanted, page: FetchedPage, sample: Sample) -> None:
        self._wanted, self._page, self._config = wanted, page, sample.config
        self._with_format = cache(lambda form: sample.under({"date_format": form}))
        self.trials = trials = Trials(wanted.field, page, sample)
        taught = {example.page for example in self._config.examples if wanted.field in example.values}
        self._earlier = [other for other in trials.others if other.path in taught]
        self._may_replace = taught <= {own.path for own in (page, *self._earlier)}  # Each can be checked.
        stories = (own for own in sample.pages.values() if own.reading.article or own in trials.alike)
        self._stand_ins = {own.url: sample.most_like(own, [page, *trials.stories]) for own in stories}

    def settings(self) -> Settings:
        """Those that read the value here, do best on the other pages, and keep the earlier examples right."""
        judged = self.trials.judged(selectors_for(self._wanted, self._page))
        finalists = sorted(judged, key=lambda own: _COST * own.cost - sum(judged[own].values()))
        scored = [
            (self._score(option, judged[selector]) - _COST * (selector.cost + option.cost), option.settings)
            for selector in finalists[:_FINALISTS]
            for option in self._options(selector.rule)
            if self._keeps_examples(option)
        ]
        if scored:
            return max(scored, key=lambda pair: pair[0])[1]
        if not judged:
            raise NewsmapError(
                f"No selector finds “{self._wanted.typed}” here, and each story's own on the others."
            )
        raise NewsmapError(
            "No selector and no URL pattern separates this page from the earlier examples: "
            f"{', '.join(other.url for other in self._earlier)}. If one was a mistake, teach it again."
        )

    def _options(self, rule: SelectorRule) -> Iterator[_Option]:
        """For the whole site, in a template that is there, or in a new one."""
        config, templates, name = self._config, self._config.templates, f"{rule.field}_selector"
        values = {name: rule.selector} | ({"date_format": rule.date_format} if rule.date_format else {})
        is_free = getattr(config, name) is None and not (rule.date_format and config.date_format)
        if (is_free or self._may_replace) and self._matches_most(placed := rule._replace(pattern=WHOLE_SITE)):
            yield _Option(values, placed, 0)
        for at, old in enumerate(templates):
            placed, is_open = rule._replace(pattern=old.pattern), self._may_replace or not getattr(old, name)
            if is_open and placed.is_for(self._page.url) and self._matches_most(placed):
                form = rule.date_format if rule.field == "published" else old.date_format
                new = old.model_copy(update={name: rule.selector, "date_format": form})
                yield _Option(
                    {"templates": (*templates[:at], new, *templates[at + 1 :])}, placed, _IN_A_TEMPLATE
                )
        for placed, cost in self._scopes(rule):
            new = Template(pattern=placed.pattern, **values)
            yield _Option(
                {"templates": (new, *templates)}, placed, cost if self._may_replace else cost + _UNSAFE
            )
            yield _Option({"templates": (*templates, new)}, placed, cost + _IN_A_TEMPLATE)

    def _scopes(self, rule: SelectorRule) -> Iterator[tuple[SelectorRule, float]]:
        """A pattern costs more if it lacks pages like this one, or cuts a name."""
        yield rule, _WITHOUT_PATTERN
        url, alike, seen = self._page.url, self.trials.alike, set()
        for pattern in patterns_for(url):
            covered = frozenset(other for other in self.trials.others if first_match([pattern], other.url))
            lacking = sum(not first_match([pattern], other.url) for other in alike) / len(alike)
            if (covered, lacking) not in seen and self._matches_most(
                placed := rule._replace(pattern=pattern)
            ):
                seen.add((covered, lacking))
                cost = _TOO_NARROW + _UNSAFE * lacking if lacking else _NEW_TEMPLATE
                yield placed, cost if is_folder(pattern) or pattern in series_of(url) else cost + _UNSAFE

    def _matches_most(self, rule: SelectorRule) -> bool:
        """Otherwise a run that reads only the other stories would report that it matches nothing."""
        pages = [fetched for url, fetched in self._stand_ins.items() if rule.is_for(url)]
        return not rule.pattern or sum(bool(self.trials.value(rule, own)) for own in pages) >= _MOST * len(
            pages
        )

    def _keeps_examples(self, option: _Option) -> bool:
        trials, config = self.trials, self._config.model_copy(update=option.settings)
        for earlier in self._earlier:
            before, after = (trials.deciding(own, earlier)[1] for own in (self._config, config))
            if "date_format" in option.settings and not (before or after):
                after = self._with_format(config.date_format).fetched[earlier.url].shown("published")
            if before != after and not (after and trials.is_as_before(after, earlier)):
                return False
        value = trials.deciding(config, self._page)[1]
        return value is not None and self._wanted.distance(value) is not None

    def _score(self, option: _Option, worths: Worths) -> float:
        trials, config, score = self.trials, self._config.model_copy(update=option.settings), 0.0
        for other in trials.others:
            (rule, value), before = trials.deciding(config, other), trials.deciding(self._config, other)[1]
            if rule and (rule.selector, rule.pattern) == (option.rule.selector, option.rule.pattern):
                score += worths.get(other, 0)
            elif before and value == before == trials.value(option.rule, other):
                score += max(worths.get(other, 0), 0)
            elif before and value != before and other in trials.stories:
                score += _LOST
        return score
