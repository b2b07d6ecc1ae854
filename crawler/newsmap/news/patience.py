"""How long to keep following a group of links that is not leading to news."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from newsmap.discovery.links import Group
from newsmap.news.sheets import CROWD, Sheet

# How many links in a row may turn out to be no fresh stories.
HOME, FRONT, BOX, ASIDE = 24, 5, 3, 2
_LONGEST_CLIMB = 50
_BARREN = 12
_PLACES_KEPT = 200


def for_group(group: Group, sheet: Sheet, given: int, *, is_known: bool) -> int:
    """`given` is the patience with the list as a whole."""
    if group.indexes or group.urls in sheet.furniture:
        return 0
    if sheet.kind != "front":
        return HOME if group.teasers or is_known else FRONT
    if given == HOME or not any(each.teasers for each in sheet.own):  # Or it lists only other lists.
        return given
    if not group.teasers:
        return ASIDE if is_known or given > ASIDE else 0
    if sheet.is_major(group):
        return max(given, FRONT if is_known else 0)
    return min(given, BOX)


def handed_down(given: int, group: Group, *, among_stories: bool) -> int:
    """For a list that `group` links to. One among stories or in a crowd is a tag page as a rule."""
    if given <= ASIDE:
        return 0
    return FRONT if given == HOME and not among_stories and len(group.urls) <= CROWD else ASIDE


@dataclass
class Patience:
    """What is left of it along one group."""

    full: int
    previous: datetime
    """The date of the last story that was too old."""
    left: float = 0
    is_climbing: bool = False
    """Whether the group is being read from its end."""
    rises: int = 0
    _stretches: int = 0
    _in_stretch: bool = False

    def __post_init__(self) -> None:
        self.left = self.full

    def hit(self, *, was_known: bool = False) -> None:
        self._stretches += not self._in_stretch
        self._in_stretch = True
        if self.full >= FRONT or not was_known:
            # A second stretch of news, after old stories, shows a list in an editor's order.
            self.full = max(self.full, FRONT if self._stretches == 1 else HOME)
        self.left = self.full

    def miss(self, when: datetime | None, *, is_list: bool) -> None:
        """`when` is the story's date, if it is one."""
        is_rising = when is not None and when > self.previous
        self.rises += is_rising
        self._in_stretch &= when is None
        self.previous = when or self.previous
        if is_rising:  # The list does not run from new to old.
            self.left -= 1 / _LONGEST_CLIMB if self.is_climbing else 0.25
        else:
            self.left -= 2 if is_list else 1

    def turn_round(self) -> None:
        """Allow one look at the end of the group, and more while the stories there get newer."""
        self.left, self.is_climbing = 1, True


class Places:
    """The spots in a site's templates that keep showing old stories, across groups and across runs."""

    def __init__(self, misses: Mapping[str, int]) -> None:
        self._misses = Counter(misses)
        """By slot. A box of random picks from the archive has new links on every request, and never news."""
        self._on_list: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By place and list. One page may consist of hundreds of small boxes."""

    def hit(self, group: Group) -> None:
        self._misses[group.slot] = -10 * _BARREN
        self._on_list.pop(group.place, None)

    def miss(self, group: Group, url: str, *, is_telling: bool) -> None:
        self._misses[group.slot] += is_telling
        self._on_list[group.place][url] += 1

    def is_barren(self, group: Group, url: str) -> bool:
        return self._misses[group.slot] >= _BARREN or self._on_list[group.place][url] >= 2 * HOME

    def to_json(self) -> dict[str, int]:
        return dict(list(self._misses.items())[-_PLACES_KEPT:])
