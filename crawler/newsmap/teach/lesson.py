"""What one example changes: in the settings, on its own page and on the others."""

from dataclasses import dataclass
from typing import NamedTuple

from newsmap.config import Config
from newsmap.config.examples import Example
from newsmap.teach.fields import FieldLesson, Settings
from newsmap.teach.kinds import Inseparable, KindLesson
from newsmap.teach.patterns import exact_pattern
from newsmap.teach.sample import NONE, FetchedPage, Sample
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

    def others(self) -> dict[str, list[Difference]]:
        """The pages that change, and then the fetched stories that do not."""
        pages = {url: self.differences(url) for url in self.before.pages if url != self.url}
        same = [url for url, page in self.before.fetched.items() if page.reading.article and url != self.url]
        return {url: found for url, found in pages.items() if found} | {url: pages[url] for url in same}


def work_out(example: Example, page: FetchedPage, sample: Sample, *, only: bool = False) -> Lesson | None:
    """None if the page and those like it are read so already. Raises `NewsmapError` if nothing gives that."""
    after, url, is_story = sample, page.url, example.story is not False
    for field, typed in example.values.items():
        if field == "image" and typed.strip().casefold() == NONE:
            after = _without_image(url, after)
        else:
            after = _with_value(WANTED[field](typed, page), after.fetched[url], after)
    after = _with_kind(example, page, after, only=only)
    if after is sample:
        return None
    if (taught := after.fetched[url]).reading.article != is_story:
        raise NewsmapError(f"{url} cannot be a story: {taught.reading.detail}.")
    values = _example_for(page.path, sample.config).values | {
        name: taught.shown(name) for name in example.values
    }
    kept = Example(page=page.path, story=example.story, **(values if is_story else {}))
    examples = (*(own for own in sample.config.examples if own.page != page.path), kept)
    return Lesson(url, sample, after.under({"examples": examples}))


def _with_value(wanted: Wanted, page: FetchedPage, sample: Sample) -> Sample:
    field, taught = wanted.field, sample.under(FieldLesson(wanted, page, sample).settings())
    if field == "published" and (days := taught.fetched[page.url].reading.possible_dates):
        raise NewsmapError(
            f"“{wanted.typed}” may be {' or '.join(map(str, days))}. Give the right one in that form."
        )
    alike = sample.like(page)
    stories = (own for own in sample.fetched.values() if own.reading.article or own in alike)
    is_same = all(own.shown(field) == taught.fetched[own.url].shown(field) for own in stories)
    return sample if is_same and not page.is_in_doubt(f"--{field}") else taught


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
    is_wrong = page.reading.article != is_story or now.reading.article != is_story
    is_open = page.is_in_doubt("--story") or page.reading.reason is Reason.SPONSORED
    alike = sample.like(now) if example.story else []
    are_others_wrong = (
        sum(not own.reading.article and own.standing >= now.standing for own in alike) > 2 + len(alike) / 5
    )
    if not (is_wrong or (example.story is not None and is_open) or are_others_wrong):
        return sample
    try:
        return sample.under(KindLesson(now, sample, is_story=is_story).settings(only=only))
    except Inseparable:
        if now.reading.article != is_story:
            raise
        return sample


def _example_for(path: str, config: Config) -> Example:
    return next((own for own in config.examples if own.page == path), Example(page=path))
