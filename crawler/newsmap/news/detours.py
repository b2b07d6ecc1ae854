"""The links that probably lead to no news: tags, "related" boxes, the tails of lists."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from datetime import timedelta
from random import Random

MOST = 16  # Fruitless requests in a first run, or in one after a long time.
EARNED_EVERY = timedelta(minutes=5)
REWARD = 5  # Further requests for each story that a detour finds.


def allowance(since_last_run: timedelta | None, new_stories: int) -> int:
    """How many requests a run may spend on detours without finding anything."""
    if since_last_run is None:
        return MOST
    return min(round(since_last_run / EARNED_EVERY) + min(new_stories, 2), MOST)


class Detours:
    """Takes turns among places in the site's templates, and stays with one while it yields stories."""

    def __init__(self, dice: Random) -> None:
        """`dice` decide which place goes first, so that runs with one request each get round to all."""
        self._queues: defaultdict[str, deque[str]] = defaultdict(deque)
        self._misses: defaultdict[str, float] = defaultdict(dice.random)

    def add(self, place: str, urls: Iterable[str]) -> None:
        self._queues[place].extend(urls)

    def take(self, is_wanted: Callable[[str], bool]) -> tuple[str, str] | None:
        """The next place and link to try."""
        while self._queues:
            place = min(self._queues, key=lambda each: self._misses[each])
            queue = self._queues[place]
            while queue:
                if is_wanted(url := queue.popleft()):
                    return place, url
            del self._queues[place]
        return None

    def score(self, place: str, *, found: bool) -> None:
        self._misses[place] = -3 if found else self._misses[place] + 1
