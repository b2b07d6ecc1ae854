"""Which of a site's links make a list of stories, and which a menu."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from itertools import chain

from newsmap.site_model.evidence import StoredModel
from newsmap.site_model.outline import MENU_WORDS, Teaser, digest
from newsmap.site_model.sample import SEVERAL, SamplePage, most
from newsmap.site_model.time_zones import closeness
from newsmap.site_model.titles import word_count
from newsmap_pipelines.reasons import Reason

_AHEAD = timedelta(days=2)  # A later date is an event's.
_FEW = 0.1  # Some pages that are named like stories are lists after all, such as a series or a dossier.


class Menu(StoredModel):
    slots: tuple[str, ...] = ()
    """Those whose links mostly lead to no story."""
    mixed_slots: tuple[str, ...] = ()
    """Those of them that lead to a section or an undated page, as a bar with breaking news does not."""
    links: tuple[str, ...] = ()
    """The digests of the texts of the links that stand on nearly every page."""

    def has_all_links_to(self, page: SamplePage) -> bool:
        return bool(page.mentions.teasers) and all(map(self._has, page.mentions.teasers))

    def surely_has(self, page: SamplePage) -> bool:
        return any(each.slot in self.mixed_slots for each in page.mentions.teasers)

    def _has(self, link: Teaser) -> bool:
        is_like_one = link.slot in self.slots and not link.date and word_count(link.title) <= MENU_WORDS
        return is_like_one and (link.in_menu or digest(link.title) in self.links)


def learn_menu(pages: Sequence[SamplePage]) -> Menu:
    """A box of the latest stories stands on every page too, and may have the markup of a menu."""
    shown_on = Counter(chain.from_iterable(page.outline.short_links for page in pages))
    slots, mixed = [], []
    for slot, targets in _targets(pages):
        stories = sum(
            (each.has_headline or each.shows_long_title) and each.may_be_article and each.is_dated
            for each in targets
        )
        if stories < 2 or stories * 2 <= len(targets):
            slots.append(slot)
            mixed += [slot] * any(not (each.may_be_article and each.is_dated) for each in targets)
    links = (link for link, count in shown_on.items() if count >= SEVERAL and most(count, len(pages)))
    return Menu(slots=tuple(slots), mixed_slots=tuple(mixed), links=tuple(sorted(links)))


def learn_list_slots(pages: Sequence[SamplePage], stories: Sequence[SamplePage]) -> tuple[str, ...]:
    """Where known lists have their links to `stories`, while the stories themselves have none."""
    on_lists = _link_counts(page for page in pages if page.evidence.page_type.reason is Reason.LISTING)
    on_stories = _link_counts(stories)
    return tuple(
        slot
        for slot, targets in _targets(stories)
        if len(targets) >= 2 and on_lists[slot] and on_stories[slot] <= _FEW * len(stories)
    )


def teaser_date_fits(stories: Sequence[SamplePage], clocks: Collection[str]) -> dict[str, list[bool]]:
    """For each slot of teasers, whether each of its dates is that of the story itself."""
    fits: defaultdict[str, list[bool]] = defaultdict(list)
    for page in stories:
        feed_time, now = page.mentions.feed_time, page.evidence.fetched_at
        own = next((each.value for each in page.dates_without(clocks)), feed_time and feed_time.isoformat())
        for slot, date in {(each.slot, each.date) for each in page.mentions.teasers if each.date}:
            is_ahead = now is not None and min(date.split("|")) > (now + _AHEAD).isoformat()
            fits[slot] += [False] if is_ahead else [closeness(date, own) > 0] if own else []
    return dict(sorted(fits.items()))


def _link_counts(pages: Iterable[SamplePage]) -> Counter[str]:
    return Counter(chain.from_iterable(page.outline.link_slots for page in pages))


def _targets(pages: Sequence[SamplePage]) -> list[tuple[str, list[SamplePage]]]:
    """Each slot of links, with those of `pages` that it leads to."""
    targets = defaultdict(list)
    for page in pages:
        for slot in {each.slot for each in page.mentions.teasers}:
            targets[slot].append(page)
    return [(slot, targets[slot]) for slot in sorted(targets)]
