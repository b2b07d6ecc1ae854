"""Finding a list's next page."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain

from newsmap.discovery.blocks import Anchor
from newsmap.extract.locales import words
from newsmap_pipelines.urls import origin, path_and_query

_PAGE_NUMBER = words(
    r"[/_-]{page}[/_-]?(\d{1,6})(?=/?(?:\?|$)|\.\w+$)"
    r"|[?&](?:{page}|pagenum|page_?no|start|limitstart|offset|skip)=(\d{1,9})(?=&|$)"
)
_PAGER_TEXT = words(r"\W*(?:{page} ?)?[\d\W]*|\W*{other_page}(?: \w+)?\W*")
_ONWARD_MARK = re.compile(r"(?<![a-z])(?:next|older)(?![a-z])")
_ONWARD_TEXT = words(r"[»›>→]+|\W*{next_page}(?: \w+)?\W*")


def is_pager(link: Anchor) -> bool:
    """Whether it is one of "1 2 3 … 417 Next". On old sites, `?page=12` may as well be a story."""
    is_labelled_so = _says_onward(link) or _PAGER_TEXT().fullmatch(link.text)
    return bool(is_labelled_so) and _page_number(link.url) is not None


def last_first(pagers: Iterable[Anchor]) -> tuple[str, ...]:
    urls = {link.url for link in pagers}
    return tuple(sorted(urls, key=lambda url: (_page_number(url), url), reverse=True))


def next_page(url: str, links: Sequence[Anchor], stories: Container[str] = ()) -> str | None:
    """Where the list at `url` goes on, by the numbers in URLs or else by what the links say.

    `stories` are the links that may be stories, whose URLs can look like those of later pages.
    """
    here, rest = _page_number(url) or 0, _without_number(url)
    later = [link for link in links if link.text != "1"]
    pagers = (link.url for link in later if is_pager(link) and _without_number(link.url) == rest)
    if numbered := [(number, pager) for pager in pagers if (number := _page_number(pager) or 0) > here]:
        return min(numbered)[1]
    uses = Counter(link.text for link in links)  # "Read more »" stands under every teaser.
    said = (link for link in links if _says_onward(link) and (uses[link.text] <= 2 or not link.text))
    counted = (link for link in later if link.text.isdecimal())
    untitled = (link for link in later if not link.is_headline and link.url not in stories)
    in_series = (link for link in untitled if _stem(link.url) == _stem(url))
    return next((link.url for link in chain(said, counted, in_series)), None)


def first_page(url: str) -> str | None:
    """`url` without its page number, if it has one."""
    if (rest := _PAGE_NUMBER().sub("", path_and_query(url))) == path_and_query(url):
        return None
    return origin(url) + "/" + (rest if "?" in rest else rest.replace("&", "?", 1)).removeprefix("/")


def _stem(url: str) -> str:
    """What `/news.htm` and `/news2.htm` share."""
    return re.sub(r"[/_-]?\d+|/$", "", path_and_query(url))


def _says_onward(link: Anchor) -> bool:
    return bool(_ONWARD_MARK.search(link.marks) or _ONWARD_TEXT().fullmatch(link.text))


def _page_number(url: str) -> int | None:
    match = _PAGE_NUMBER().search(path_and_query(url))
    return int(match[1] or match[2]) if match else None


def _without_number(url: str) -> list[str]:
    rest = re.sub(r"(?:index)?\.\w+(?=\?|$)", "", _PAGE_NUMBER().sub("", path_and_query(url)))
    return [origin(url), *re.findall(r"[^/?&]+", rest)]
