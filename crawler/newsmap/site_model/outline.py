"""What stands where on a page. Pages of one template show the same kind of thing in the same slot.

A slot names an element's place in the template, such as `h2.title~4f1c0`: the element, and a digest of those
around it. The second and later lines in such a place get a number after that.
"""

import zlib
from itertools import filterfalse
from typing import NamedTuple

from pydantic import BaseModel

MENU_WORDS = 8  # A link of more words is a headline, even in the markup of a menu.


class ShownText(NamedTuple):
    slot: str
    text: str
    parts: tuple[tuple[str, str], ...] = ()
    """The name and the text of each element in it, if it has several."""


class Teaser(NamedTuple):
    """A link to another page, with what it says of that page."""

    slot: str
    title: str
    date: str = ""
    """The date beside it, as `Evidence` keeps dates."""
    in_menu: bool = False
    """Whether its markup calls it navigation."""

    def is_like(self, other: "Teaser") -> bool:
        """Whether only the numbers in their titles differ."""
        one, two = ("".join(filterfalse(str.isdigit, each.title)) for each in (self, other))
        return self.slot == other.slot and one == two


class Outline(BaseModel, frozen=True):
    texts: tuple[ShownText, ...] = ()
    """The lines that may be the headline, the likeliest first."""
    dates: dict[str, str] = {}
    times: tuple[str, ...] = ()
    """The times of day around the headline, such as `2:05` for 14:05."""
    images: dict[str, str] = {}
    link_slots: tuple[str, ...] = ()
    leading_slots: tuple[str, ...] = ()
    """Those of `link_slots` that have a link above the page's main text."""
    short_links: tuple[str, ...] = ()
    """A digest of the text of each link that could be an item of a menu."""
    home_links: tuple[str, ...] = ()
    """The texts of its links to the home page."""


def digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')) & 0xFFFFF:05x}"


def numbered(slot: str, number: int) -> str:
    return slot if number == 1 else f"{slot} {number}"


def place_of(slot: str) -> tuple[str, int]:
    """The reverse of `numbered`."""
    base, _, number = slot.rpartition(" ")
    return (base, int(number)) if number.isdecimal() else (slot, 1)


def element_of(slot: str) -> str:
    """The part of a slot that means something to people."""
    return slot.partition("~")[0]
