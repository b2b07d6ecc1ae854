"""Sampling the links that probably lead to no news: tags, "related" boxes, the ends of lists."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from random import Random

_TRIES_AFTER_A_HIT = 3


class Samples:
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
