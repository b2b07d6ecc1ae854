"""Sampling the links that probably lead to no news: tags, "related" boxes, the ends of lists."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from datetime import timedelta
from random import Random

MOST_SAMPLES = 8  # Requests without a story in a first run, or in one after a long time.
SAMPLES_BESIDE_FEED = 3  # If a feed has shown every story of the window.
ONE_SAMPLE_EVERY = timedelta(minutes=5)
ONE_SAMPLE_IF_TRUSTED = timedelta(hours=3)  # While a list shows every story.
SAMPLES_PER_STORY = 5  # Further requests for each story that a sample finds.
_SAMPLES_FOR_NEWS = 2  # New stories bring new "related" links.
_TRIES_AFTER_A_HIT = 3


def allowance(since_last_run: timedelta | None, new_stories: int) -> int:
    """How many requests a run may spend on samples without finding anything."""
    if since_last_run is None:
        return MOST_SAMPLES
    return min(round(since_last_run / ONE_SAMPLE_EVERY) + min(new_stories, _SAMPLES_FOR_NEWS), MOST_SAMPLES)


class ExplorationQueue:
    """Takes turns among positions in the site's templates, and stays with one while it gives stories."""

    def __init__(self, random: Random) -> None:
        """`random` decides which position goes first, so that runs with one request each try them all."""
        self._queues: defaultdict[str, deque[str]] = defaultdict(deque)
        self._misses: defaultdict[str, float] = defaultdict(random.random)

    def add(self, position: str, urls: Iterable[str]) -> None:
        self._queues[position].extend(urls)

    def take(self, is_wanted: Callable[[str], bool]) -> tuple[str, str] | None:
        """The next position and link to try."""
        while self._queues:
            position = min(self._queues, key=lambda each: self._misses[each])
            queue = self._queues[position]
            while queue:
                if is_wanted(url := queue.popleft()):
                    return position, url
            del self._queues[position]
        return None

    def score(self, position: str, *, found: bool) -> None:
        self._misses[position] = -_TRIES_AFTER_A_HIT if found else self._misses[position] + 1
