"""How long to keep following a block of links that is not leading to news."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum

from newsmap.discovery.blocks import LinkBlock
from newsmap.news.lists.order import SORTED
from newsmap.news.lists.page import JUST_OLD, ListingPage


class ListKind(IntEnum):
    """What a list seems to be, going by how it was reached. A higher kind is likelier to show news."""

    OTHER = 0
    TAG = 1
    SECTION = 2
    MAIN = 3  # The home page, a feed or a sitemap that the site names, or a URL in `start`.


# How many links in a row may turn out to be no fresh stories.
UNSORTED_MISSES = 24  # Editors order a home page by hand, and may pin a whole screen of old stories.
SORTED_MISSES = 5  # A list from new to old may have a few sticky posts on top.
SIDE_BOX_MISSES = 3  # A box beside the list, such as "most read".
SAMPLE_MISSES = 2  # Links that are not meant for news at all.
_MISSES = {ListKind.MAIN: UNSORTED_MISSES, ListKind.SECTION: SORTED_MISSES, ListKind.TAG: SAMPLE_MISSES}

_NEWER_STORY_COST = 0.25  # An old story that is newer than the one above it shows a list in another order.
_LONGEST_GAP = timedelta(days=7)  # Between two stories of a list with news.
_LONGEST_CLIMB = 50  # From the end of a list, stories may get newer for so long before they are fresh.
_UNPRODUCTIVE = 12  # Old stories in one block, across runs, before it counts as a box of random picks.
_BLOCKS_KEPT = 200


def allowed_misses(block: LinkBlock, page: ListingPage, kind: ListKind, *, is_known: bool) -> int:
    """`is_known` says that the list was read before, so that its new links are likely to be news."""
    usual = _MISSES.get(kind, 0)
    if block.indexes or block.urls in page.boilerplate:
        return 0
    if block.position == JUST_OLD:
        return SAMPLE_MISSES
    if page.kind != "page":
        return UNSORTED_MISSES if block.teasers or is_known else SORTED_MISSES
    if kind is ListKind.MAIN or not page.has_teasers:  # Or it lists only other lists.
        return usual
    if not block.teasers:
        return SAMPLE_MISSES if is_known or kind > ListKind.TAG else 0
    if page.is_major(block):
        return max(usual, SORTED_MISSES if is_known else 0)
    return min(usual, SIDE_BOX_MISSES)


def kind_of_linked(kind: ListKind, block: LinkBlock, *, among_stories: bool) -> ListKind:
    """The kind of a list that `block` links to. One among stories is a tag page."""
    if kind <= ListKind.TAG:
        return ListKind.OTHER
    is_menu = kind is ListKind.MAIN and not among_stories and not block.indexes
    return ListKind.SECTION if is_menu else ListKind.TAG


@dataclass
class MissBudget:
    """How many more misses one block may have."""

    limit: int
    previous: datetime
    """The date of the last story that was too old."""
    may_be_sorted: bool = True
    in_order: int = 0
    """How many stories have run from new to old."""
    left: float = 0
    is_from_end: bool = False
    rises: int = 0
    """How often an old story was newer than the one before it."""
    _runs_of_news: int = 0
    _in_news: bool = False
    _last: datetime | None = None

    def __post_init__(self) -> None:
        self.left = self._allowed()

    def hit(self, when: datetime | None, *, was_known: bool = False) -> None:
        if when:
            self._note_order(when)
        self._runs_of_news += not self._in_news
        self._in_news = True
        if self.limit >= SORTED_MISSES or not was_known:
            # A second run of news, after old stories, shows a list in an editor's order.
            self.limit = max(self.limit, SORTED_MISSES if self._runs_of_news == 1 else UNSORTED_MISSES)
        self.left = self._allowed()

    def miss(self, when: datetime | None, *, is_list: bool) -> None:
        """`when` is the story's date, if it is one."""
        is_rising = when is not None and when > self.previous
        if when and self._last:
            self._note_order(when)
        self.rises += is_rising
        self._in_news &= when is None
        self.previous = when or self.previous
        if is_rising:
            self.left -= 1 / _LONGEST_CLIMB if self.is_from_end else _NEWER_STORY_COST
        else:
            self.left -= 2 if is_list else 1

    def start_from_end(self) -> None:
        """Allow one request at the end of the block, and more while the stories there get newer."""
        self.left, self.is_from_end = 1, True

    @property
    def may_hide_news(self) -> bool:
        """Whether the block may have news below a long row of sticky posts, or run from old to new."""
        return not self.is_sorted and (self.limit >= SORTED_MISSES or self.rises >= SIDE_BOX_MISSES)

    @property
    def is_sorted(self) -> bool:
        """Then its first old stories are the end of its news."""
        return self.may_be_sorted and self.in_order >= SORTED

    def _allowed(self) -> int:
        return min(self.limit, SAMPLE_MISSES) if self.is_sorted else self.limit

    def _note_order(self, when: datetime) -> None:
        """A story out of order, or a far older one, was put there by an editor."""
        if self._last and not timedelta() <= self._last - when <= _LONGEST_GAP:
            self.may_be_sorted = False
        self._last, self.in_order = when, self.in_order + 1


class BlockStats:
    """The blocks in a site's templates that keep showing old stories, across pages and across runs."""

    def __init__(self, misses: Mapping[str, int]) -> None:
        self._misses = Counter(misses)
        """By block. A box of random picks from the archive has new links on every request, and never news."""
        self._on_list: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By position and list. One page may consist of hundreds of small boxes."""

    def hit(self, block: LinkBlock) -> None:
        self._misses[block.key] = -10 * _UNPRODUCTIVE
        self._on_list.pop(block.position, None)

    def miss(self, block: LinkBlock, url: str, *, counts_for_long: bool) -> None:
        self._misses[block.key] += counts_for_long
        self._on_list[block.position][url] += 1

    def is_unproductive(self, block: LinkBlock, url: str) -> bool:
        return (
            self._misses[block.key] >= _UNPRODUCTIVE
            or self._on_list[block.position][url] >= 2 * UNSORTED_MISSES
        )

    def to_json(self) -> dict[str, int]:
        return dict(list(self._misses.items())[-_BLOCKS_KEPT:])
