"""Grouping a site's stories by template, and learning where each has its fields."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from newsmap.site_model.date_slots import DateSlot, learn_date_slot
from newsmap.site_model.evidence import StoredModel
from newsmap.site_model.headline_slots import HeadlineSlot, Vote, headline_votes, learn_headline_slot
from newsmap.site_model.outline import place_of
from newsmap.site_model.sample import SEVERAL, SamplePage
from newsmap.site_model.titles import key, parts, word_count
from newsmap.site_model.url_pattern import first_folder, url_pattern

_MAX_TEMPLATES = 12  # More are the accidents of hand-made pages.
_LIST_TITLE_WORDS = 3  # As in "March 2030 Archives". A title for search engines is longer.
_TITLE_START = 16  # Letters. A title may cut the headline short.


class Template(StoredModel):
    """Story pages that have their headline in the same slot."""

    pages: int
    """How many of the sample confirm it."""
    url_patterns: tuple[str, ...]
    folder: str | None = None
    """The first folder of their URLs, if they all share it."""
    headline: HeadlineSlot
    is_in_title: bool = False
    """Whether the `<title>` of each holds its headline."""
    title_parts: tuple[str, ...] = ()
    """The keys of what their titles share, such as the site's name."""
    is_alone: bool = False
    """Whether none has a second line in the headline's slot."""
    date: DateSlot = DateSlot()
    image_slots: tuple[str, ...] = ()

    def has_url(self, url: str) -> bool:
        return _pattern(url) in self.url_patterns and self.folder in (None, first_folder(url))

    def has_page(self, page: SamplePage) -> bool:
        """Static pages often share the stories' headline, but lack their date or their kind of URL."""
        if (text := self.headline.read(page.outline)) is None:
            return False
        if any(each.slot == self.headline.slot for each in page.titles_shown) and page.is_named_story:
            return True
        is_chosen = page.chosen_text is not None and page.chosen_text.slot == self.headline.slot
        if self.is_in_title and not is_chosen and not is_in_title(text, page):
            return False
        is_dated_alike = not self.date.on_all or self.date.read(page.outline) is not None or page.is_dated
        return page.is_named_story or (self.has_url(page.evidence.url) and is_dated_alike)

    def shares_markup(self, page: SamplePage) -> bool:
        return any(place_of(each.slot)[0] == place_of(self.headline.slot)[0] for each in page.outline.texts)

    def shows_other_stories(self, page: SamplePage) -> bool:
        """A list of whole posts has the stories' markup, but more of it or under the title of a section."""
        if page.is_named_story:
            return False
        date, text = self.date.read(page.outline), self.headline.read(page.outline)
        is_titled_so = self.is_in_title and text is not None and is_in_title(text, page)
        has_subheadings = not page.repeats_date(date) if date else is_titled_so
        if self.is_alone and _has_more(page, self.headline.slot) and not has_subheadings:
            return True
        if not self.is_in_title or text is None or (page.claims_to_be_article and page.chosen_text):
            return False
        own_title = [part for part in parts(page.evidence.title) if key(part) not in self.title_parts]
        return not is_titled_so and sum(map(word_count, own_title)) <= _LIST_TITLE_WORDS


def learn_templates(
    stories: Sequence[SamplePage], pages: Sequence[SamplePage], clocks: Collection[str]
) -> tuple[Template, ...]:
    """Beside dated stories, undated pages are manuals or the like."""
    images = Counter(url for page in stories for url in set(page.outline.images.values()))
    dated, undated = [], []
    for slot, members in _groups(headline_votes(stories, pages)):
        date = learn_date_slot(members, clocks)
        if (
            len(with_date := [page for page in members if page.is_dated or date.read(page.outline)])
            >= SEVERAL
        ):
            dated.append(_template(slot, with_date, date, images))
        elif len(members) >= SEVERAL:
            undated.append(_template(slot, members, date, images))
    if dated and sum(each.pages for each in dated) * 4 >= sum(each.pages for each in undated):
        return tuple(dated)
    return (*dated, *undated)


def _groups(votes: list[Vote]) -> Iterator[tuple[str, list[SamplePage]]]:
    """The slot that holds the most headlines gives the first group, and so on with the other stories."""
    for _ in range(_MAX_TEMPLATES):
        # Of equals, the first is the likeliest on the first page.
        for slot, _ in Counter(slot for each in votes for slot in each.slots).most_common(1):
            yield slot, [each.page for each in votes if slot in each.possible]
            votes = [each for each in votes if slot not in each.possible]


def _template(slot: str, members: list[SamplePage], date: DateSlot, images: Counter[str]) -> Template:
    headline = learn_headline_slot(slot, members)
    named = [page for page in members if page.is_named_story]
    surest = named if len(named) >= SEVERAL else members
    folders = {first_folder(page.evidence.url) for page in members}
    return Template(
        pages=len(members),
        url_patterns=tuple(sorted({_pattern(page.evidence.url) for page in members})),
        folder=folders.pop() if len(folders) == 1 else None,
        headline=headline,
        is_in_title=all(is_in_title(headline.read(page.outline) or "", page) for page in surest),
        title_parts=tuple(
            sorted(set.intersection(*({*map(key, parts(page.evidence.title))} for page in surest)))
        ),
        is_alone=not any(_has_more(page, slot) for page in surest),
        date=date,
        image_slots=_image_slots(members, images),
    )


def _pattern(url: str) -> str:
    """A slug may be a single word."""
    return url_pattern(url).replace("/w", "/S")


def is_in_title(headline: str, page: SamplePage) -> bool:
    return key(headline)[:_TITLE_START] in key(page.evidence.title)


def _has_more(page: SamplePage, slot: str) -> bool:
    base, number = place_of(slot)
    return any(
        other == base and later > number
        for other, later in (place_of(each.slot) for each in page.outline.texts)
    )


def _image_slots(members: Sequence[SamplePage], uses: Counter[str]) -> tuple[str, ...]:
    """Where the picture differs from story to story. An author's portrait or a banner comes back."""
    shown = defaultdict(list)
    for slot, url in chain.from_iterable(page.outline.images.items() for page in members):
        shown[slot].append(url)
    own = (slot for slot, urls in shown.items() if len(urls) >= 2 and all(uses[url] == 1 for url in urls))
    return tuple(sorted(own))
