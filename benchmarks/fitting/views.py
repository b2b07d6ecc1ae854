"""The ways in which newsmap may come to see a site: whole or in part, with its feeds or without."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from benchmarks.fitting.examples import Example, Label
from newsmap.decide.case import Case
from newsmap.evidence.mentions import NO_MENTIONS, Mentions, by_url, mentions_on
from newsmap.evidence.page import Evidence
from newsmap.site_model.names import Naming
from newsmap.site_model.profile import SiteProfile
from newsmap.site_model.repetition import learn_repetition

_WEIGHTS = {"published": 1, "recorded": 0.6, "invented": 0.25}
_PAGE_WEIGHT = 0.6  # Of a page of the corpus, against a whole site.
_ALONE = 5  # Stories of each site, and as many other pages.


@dataclass
class View:
    example: Example
    name: str
    cases: list[Case]
    labels: list[Label]
    weight: float


def views_of(example: Example) -> Iterator[View]:
    if example.kind not in _WEIGHTS:
        yield _view(example, "alone", example.pages, {}, _PAGE_WEIGHT)
        yield from _with_fewer_dates(example, example.pages, _PAGE_WEIGHT / 3)
        return
    chance, weight, pages = random.Random(example.name), _WEIGHTS[example.kind], example.pages
    stories = [page for page in pages if example.labels[page.url].is_story]
    others = [page for page in pages if example.labels[page.url].is_story is False]
    teasers = by_url(mention for page in pages for mention in mentions_on(page))
    with_feeds = by_url([*teasers.items(), *example.feeds.items()])
    yield _view(example, "whole", pages, with_feeds if chance.random() < 0.25 else teasers, weight)

    stories.sort(key=lambda page: example.labels[page.url].days or (), reverse=True)
    front = sorted(others, key=lambda page: len(page.url))
    for name, mentions in (("latest", teasers), ("latest with feeds", with_feeds)):
        latest = [_just_published(page, example, chance) for page in stories[: chance.choice((2, 4, 8, 20))]]
        some = front[:1] + chance.sample(front[1:30], min(len(front[1:30]), chance.choice((1, 4, 12))))
        yield _view(example, name, latest + some, mentions, weight / 2)
    for group in (stories, others):
        for page in chance.sample(
            group, min(len(group), _ALONE * 2 if example.kind == "invented" else _ALONE)
        ):
            label = example.labels[page.url]
            is_dated_static = (
                not label.is_story and label.headlines and label.days is None
            )  # Only its site tells.
            if not is_dated_static:
                yield _view(
                    example, "alone", [page], {}, weight / _ALONE / (2 if example.kind == "invented" else 4)
                )
    yield from _with_fewer_dates(example, stories[:2], weight / 10)
    some = stories[:20] + front[:20]
    undated = [_without_dates(page, example.labels[page.url]) for page in some]
    for name, mentions in (("without dates", teasers), ("with dates only in feeds", with_feeds)):
        view = _view(
            example, name, undated, {url: _undated(own) for url, own in mentions.items()}, weight / 10
        )
        yield replace(
            view, labels=[Label(label.is_story, days=() if label.is_story else None) for label in view.labels]
        )
    if example.kind != "invented":
        yield _view(example, "without metadata", list(map(_without_metadata, some)), teasers, weight / 3)


def _with_fewer_dates(example: Example, pages: list[Evidence], weight: float) -> Iterator[View]:
    """A page that gives its date in several ways does not show what each is worth alone."""
    for page in pages:
        label = example.labels[page.url]
        right = [date for date in page.dates if label.has_day(date.value)]
        for kept in right[:4] if right[1:] and example.kind != "invented" else ():
            dates = tuple(date for date in page.dates if date is kept or date not in right)
            if "updat" not in kept.features and "modif" not in kept.features:
                view = _view(example, "one date", [page.model_copy(update={"dates": dates})], {}, weight / 2)
                yield replace(view, labels=[Label(None, days=label.days)])
        if right and example.kind == "invented":
            yield replace(
                _view(example, "no date", [_without_dates(page, label)], {}, weight),
                labels=[Label(None, days=())],
            )


def _view(
    example: Example, name: str, pages: list[Evidence], mentions: dict[str, Mentions], weight: float
) -> View:
    pages = sorted(pages, key=lambda page: page.url)
    naming = Naming(mentions, lambda page: None)
    site = SiteProfile(repetition=learn_repetition(pages, mentions))
    if len(pages) > 3:
        site = site.model_copy(update={"name": naming.name(pages), "affixes": naming.affixes(pages)})
    cases = [Case(page, mentions.get(page.url, NO_MENTIONS), site) for page in pages]
    return View(example, name, cases, [example.labels[page.url] for page in pages], weight)


def _just_published(page: Evidence, example: Example, chance: random.Random) -> Evidence:
    """A news run reads a story within minutes, when its date is like a clock's."""
    instant = example.labels[page.url].instant
    if instant is None or example.kind == "invented" or chance.random() < 0.5:
        return page
    soon = datetime.fromisoformat(instant) + timedelta(seconds=chance.choice((20, 90, 300, 3000)))
    return page.model_copy(update={"fetched_at": soon})


def _without_metadata(page: Evidence) -> Evidence:
    features = (name for name in page.features.split() if not name.startswith(("marked_as", "og_type")))
    kept = {
        "features": " ".join(features),
        "headlines": tuple(text for text in page.headlines if text.is_shown or text.slot == "title"),
        "dates": tuple(date for date in page.dates if date.is_shown or date.slot == "URL"),
        "images": tuple(image for image in page.images if image.is_shown),
    }
    return page.model_copy(update=kept)


def _without_dates(page: Evidence, label: Label) -> Evidence:
    """What is left shows how good a date must look to be better than none."""
    kept = (date for date in page.dates if label.is_story and not label.has_day(date.value))
    return page.model_copy(
        update={"dates": tuple(date for date in kept if date.is_shown or date.slot == "URL")}
    )


def _undated(mentions: Mentions) -> Mentions:
    return mentions.model_copy(
        update={"teasers": tuple(teaser._replace(date="") for teaser in mentions.teasers)}
    )
