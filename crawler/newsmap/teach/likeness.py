"""How alike the markup of two pages is. It uses no decision, since those may be what is wrong."""

from collections import Counter
from collections.abc import Iterable
from math import fsum, sqrt

from newsmap.evidence.page import FIXED, Candidate, Evidence

ALIKE = 0.3
"""Two stories of one template seldom have less, and a story and a list seldom more."""


class Likeness:
    def __init__(self, pages: Iterable[Evidence]) -> None:
        traits = {page.url: _traits(page) for page in pages}
        counts = Counter(trait for own in traits.values() for trait in own)
        # What all pages have says little, and what one page alone has says nothing.
        self._weights = {
            name: sqrt(1 - count / (len(traits) + 1)) for name, count in counts.items() if count > 1
        }
        self._traits = {url: own & self._weights.keys() for url, own in traits.items()}

    def of(self, one: str, other: str) -> float:
        """From 0 to 1, for two URLs."""
        ours, theirs, weight = self._traits[one], self._traits[other], self._weights.__getitem__
        return (
            1 if one == other else fsum(map(weight, ours & theirs)) / (fsum(map(weight, ours | theirs)) or 1)
        )


def _traits(page: Evidence) -> set[str]:
    headings = (text for text in page.headlines if text.is_shown and not text.prose)
    dates = (date for date in page.dates if not date.has("within_text") and not date.has("in_a_sentence"))
    return {_place(found) for found in (*headings, *dates) if not found.has(FIXED)} | set(
        page.features.split()
    )


def _place(found: Candidate) -> str:
    """A list repeats the markup that a story has once."""
    return found.slot + " list" * ("many_alike" in found.features or found.has("beside_a_teaser"))
