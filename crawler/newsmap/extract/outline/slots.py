"""Naming an element's place in its page's template."""

import re
from collections import Counter
from functools import lru_cache
from itertools import starmap

from lxml.html import HtmlElement

from newsmap.extract.structure.boilerplate import ancestry
from newsmap.site_model.outline import digest, numbered

_LEVELS = 3  # Wrappers further up come and go with a story's picture or its section.
_MAX_NAME = 30
_DIGITS = re.compile(r"\d+")


def slot_of(element: HtmlElement) -> str:
    chain = ancestry(element, _LEVELS)
    return _slot(tuple([(str(each.tag), each.get("class") or each.get("size")) for each in chain]))


def name_of(element: HtmlElement) -> str:
    return _name(str(element.tag), element.get("class") or element.get("size"))


def _name(tag: str, classes: str | None) -> str:
    """The tag and its first class. Ids, later classes and those of the body often name the one story."""
    first = "" if tag in ("body", "html") else "".join((classes or "").split()[:1])
    return f"{tag}.{first if tag == 'font' else _DIGITS.sub('', first)}"[:_MAX_NAME].rstrip(".")


@lru_cache(maxsize=4096)
def _slot(chain: tuple[tuple[str, str | None], ...]) -> str:
    names = list(starmap(_name, chain))
    return f"{names[0]}~{digest(' '.join(names))}"


class Numbering:
    """Tells apart the things that one page has in the same slot."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def next(self, slot: str) -> str:
        self._counts[slot] += 1
        return numbered(slot, self._counts[slot])
