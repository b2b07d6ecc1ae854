"""Telling a shell, which is a page that its scripts have yet to fill, from an ordinary page."""

import re
import zlib
from itertools import islice

from lxml import etree

_TEXT, _HEADLINE, _HEADLINES = 200, 24, 2  # Characters, characters, and links. A shell has fewer.
_PROSE = re.compile(rb">[^<>{}=]{120}")
_DATED = re.compile(rb"datePublished|article:published_time|<time[ >]")
_HIDDEN = ("script", "style", "noscript", "template", "svg")
_AROUND = etree.XPath(
    "//header[not(ancestor::article or ancestor::main)] | //footer | //nav | //aside | //dialog"
)
_HASH_ROUTE = re.compile(r"""href=["'][^"'#]*#!?/\w""")


def may_be_shell(body: bytes) -> bool:
    """A quick test that spares nearly all pages the parsing."""
    has_prose = len(list(islice(_PROSE.finditer(body), 5))) == 5
    return not has_prose and (b"<script" in body or b"<SCRIPT" in body) and not _DATED.search(body)


def shell_template(body: bytes, *, is_rendered: bool = False) -> str | None:
    """A digest of a shell's elements, or None if the page shows a text, teasers or a player.

    A player that scripts have added may be an advertisement, and does not count.
    """
    root = etree.HTML(body or b"<p>")
    if root is None or (page := root.find("body")) is None:
        return None if root is None or root.find("frameset") is not None else "no body"
    etree.strip_elements(page, etree.Comment, *_HIDDEN, with_tail=False)
    for element in _AROUND(root):
        element.clear(keep_tail=True)
    links = [len("".join(link.itertext()).strip().encode()) for link in page.iter("a")]
    text = len(" ".join("".join(page.itertext()).split()).encode())
    is_filled = text - sum(links) >= _TEXT or sum(each >= _HEADLINE for each in links) >= _HEADLINES
    is_filled |= is_rendered and page.find(".//time") is not None
    has_player = next(page.iter("iframe", "video", "audio", "textarea"), None) is not None
    if is_filled or (has_player and not is_rendered):
        return None
    outline = " ".join(f"{each.tag!s}#{each.get('id', '')}" for each in islice(page.iter(), 50))
    return f"{zlib.crc32(outline.encode()):08x}"


def has_hash_routes(html: str) -> bool:
    """Whether its pages exist only after `#`."""
    routes = len(_HASH_ROUTE.findall(html))
    return routes > 1 and routes * 2 > html.count("<a ")
