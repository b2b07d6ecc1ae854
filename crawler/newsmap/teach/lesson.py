"""What one example changes: in the settings, on its own page and on the others."""

from dataclasses import dataclass
from typing import NamedTuple

from newsmap.config import Config
from newsmap.config.examples import Example
from newsmap.teach.fields import FieldLesson, Settings
from newsmap.teach.kinds import Inseparable, KindLesson
from newsmap.teach.patterns import exact_pattern
from newsmap.teach.sample import NONE, FetchedPage, Sample
from newsmap.teach.trials import is_same
from newsmap.teach.values import WANTED, Wanted
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import first_match

_STORY = "story"


class Difference(NamedTuple):
    field: str
    before: str
    after: str


@dataclass
class Lesson:
    url: str
    before: Sample
    after: Sample

    @property
    def settings(self) -> Settings:
        """Those that change."""
        old, new = self.before.config, self.after.config
        return {name: value for name, value in new if getattr(old, name) != value}

    @property
    def visible_settings(self) -> Settings:
        """Those that change how a page is read."""
        return {name: value for name, value in self.settings.items() if name != "examples"}

    @property
    def replaced(self) -> Example | None:
        """An earlier example on the same page, if this one says otherwise."""
        path = self.before.pages[self.url].path
        old, new = (_example_for(path, sample.config) for sample in (self.before, self.after))
        is_kept = old.model_dump(exclude_none=True).items() <= new.model_dump(exclude_none=True).items()
        return None if is_kept else old

    def differences(self, url: str) -> list[Difference]:
        """Whether a page stays a story depends on what the next run learns, unless a pattern says."""
        old, new = self.before.pages[url], self.after.pages[url]
        is_story = new.reading.article or (
            old.reading.article and not first_match(self.after.config.not_articles, url)
        )
        found = [Difference(_STORY, *("yes" if own else "no" for own in (old.reading.article, is_story)))]
        found += [Difference(name, old.shown(name), new.shown(name)) for name in WANTED] if is_story else []
        return [own for own in found if own.before != own.after]

    def undone(self) -> list[str]:
        """The earlier examples that would change to something else than the user gave."""
        taught = {example.page: example for example in self.before.config.examples}
        earlier = ((own.url, taught[own.path]) for own in self.before.fetched.values() if own.path in taught)
        return [
            url
            for url, example in earlier
            if url != self.url and any(_contradicts(own, example) for own in self.differences(url))
        ]

    def others(self) -> dict[str, list[Difference]]:
        """The pages that change, and then the fetched stories that do not."""
        pages = {url: self.differences(url) for url in self.before.pages if url != self.url}
        same = [url for url, page in self.before.fetched.items() if page.reading.article and url != self.url]
        return {url: found for url, found in pages.items() if found} | {url: pages[url] for url in same}


def work_out(example: Example, page: FetchedPage, sample: Sample, *, only: bool = False) -> Lesson:
    """Raises `NewsmapError` if no settings give what the example says."""
    after, url = sample, page.url
    for field, typed in example.values.items():
        if (wanted := wanted_on(page, field, typed)) is None:
            after = _without_image(url, after)
        else:
            after = _with_value(wanted, url, after)
    after = _with_kind(example, page, after, only=only)
    earlier = _example_for(page.path, sample.config)
    values = earlier.values | {name: after.fetched[url].shown(name) for name in example.values}
    story = (earlier.story or None) if example.story is None else example.story
    kept = Example(page=page.path, story=story, **({} if story is False else values))
    examples = {own.page: own for own in (*sample.config.examples, kept)}
    lesson = Lesson(url, sample, after.under({"examples": tuple(examples.values())}))
    if undone := lesson.undone():
        raise NewsmapError(
            f"That would undo your earlier example {undone[0]}. If that was a mistake, teach it again."
        )
    return lesson


def wanted_on(page: FetchedPage, field: str, typed: str) -> Wanted | None:
    """None if the user says that the story has no picture."""
    return None if field == "image" and typed.strip().casefold() == NONE else WANTED[field](typed, page)


def _with_value(wanted: Wanted, url: str, sample: Sample) -> Sample:
    """A page that is right needs a selector only to settle a doubt, or to mend several others."""
    field, unwanted = wanted.field, sample.config.not_images
    if field == "image" and (pattern := exact_pattern(wanted.typed)) in unwanted:
        sample = sample.under({"not_images": tuple(own for own in unwanted if own != pattern)})
    lesson = FieldLesson(wanted, page := sample.fetched[url], sample)
    taught = sample.under(lesson.settings())
    if field == "published" and (days := taught.fetched[url].reading.possible_dates):
        raise NewsmapError(
            f"“{wanted.typed}” may be {' or '.join(map(str, days))}. Give the right one in that form."
        )
    is_wrong = page.shown(field) != taught.fetched[url].shown(field) and not _is_given(wanted, page)
    mended = (
        own
        for own in lesson.trials.stories
        if not lesson.trials.is_as_before(taught.fetched[own.url].shown(field), own)
    )
    return taught if is_wrong or page.is_in_doubt(f"--{field}") or len(list(mended)) > 1 else sample


def _is_given(wanted: Wanted, page: FetchedPage) -> bool:
    value = page.shown(wanted.field)
    return value != NONE and wanted.distance(value) == 0


def _without_image(url: str, sample: Sample) -> Sample:
    """A site may give one picture, such as its logo, to all stories that have none."""
    if (image := sample.fetched[url].reading.image) is None:
        return sample
    after = sample.under({"not_images": (*sample.config.not_images, exact_pattern(image))})
    if other := after.fetched[url].reading.image:
        raise NewsmapError(f"Without {image}, the page would get {other}. Name both in `not_images`.")
    return after


def _with_kind(example: Example, page: FetchedPage, sample: Sample, *, only: bool) -> Sample:
    """`page` is as it was read before the example. One that has a headline or a date is a story."""
    is_story, now = example.story is not False, sample.pages[page.url]
    is_wrong = page.reading.article != is_story
    if not is_wrong and (example.story is None or not _has_more_to_teach(page, sample, only=only)):
        return sample
    try:
        after = sample.under(KindLesson(now, sample, is_story=is_story).settings(only=only))
    except Inseparable:
        if is_wrong and now.reading.article != is_story:
            raise
        return sample
    if (reading := after.pages[page.url].reading).article != is_story:
        raise NewsmapError(f"{page.url} cannot be a story: {reading.detail}.")
    return after


def _has_more_to_teach(page: FetchedPage, sample: Sample, *, only: bool) -> bool:
    """Although the page itself is taken for what it is."""
    config, alike = sample.config, sample.like(page)
    was_alone = not only and exact_pattern(page.url) in (*config.articles, *config.not_articles)
    missed = [own for own in alike if not own.reading.article and own.standing >= page.standing]
    are_many_missed = page.reading.article and len(missed) > 2 + len(alike) / 5
    return (
        was_alone or are_many_missed or page.is_in_doubt("--story") or page.reading.reason is Reason.SPONSORED
    )


def _contradicts(difference: Difference, example: Example) -> bool:
    given = {_STORY: "no" if example.story is False else "yes", **example.values}.get(difference.field)
    return given is not None and not is_same(difference.field, given, difference.after)


def _example_for(path: str, config: Config) -> Example:
    return next((own for own in config.examples if own.page == path), Example(page=path))
