"""What stands where on a page, and what it says of other pages. The site model learns from both."""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from lxml.html import HtmlElement

from newsmap.extract.dates.context import NEAR_LINES, DateContext
from newsmap.extract.headline.headings import Heading, Headings, is_home_link
from newsmap.extract.headline.typography import start_of_text
from newsmap.extract.image.rules import pictures_near
from newsmap.extract.outline.links import TitleLink, dates_beside, link_groups, rank
from newsmap.extract.outline.shown_dates import DateLine, shown_dates
from newsmap.extract.outline.slots import Numbering, slot_of
from newsmap.extract.outline.texts import shown_texts
from newsmap.extract.structure.boilerplate import is_in_menu
from newsmap.extract.text import MAX_ELEMENTS, MAX_ITEMS, SHORT_LINE, text_of
from newsmap.site_model.outline import MENU_WORDS, Outline, Teaser, digest, place_of
from newsmap.site_model.titles import SECTION_WORDS, word_count
from newsmap_pipelines.urls import is_same_site

_TIME = re.compile(r"(?<![\d:.])(\d\d?)[:h](\d\d)")
_DATES_KEPT = 8
_IMAGES_KEPT = 3
_HOME_LINKS_KEPT = 2
_SHORT_LINKS_KEPT = 50


class Outliner:
    def __init__(self, headings: Headings, context: DateContext, *, is_list: bool, is_timed: bool) -> None:
        """`is_list` and `is_timed` say that the page's own rules call it a list, or found its exact time."""
        self._headings, self._context, self._doc = headings, context, headings.doc
        self._page, self._is_list, self._is_timed = headings.metadata.page, is_list, is_timed
        # For a page with metadata this is known by now, which saves time.
        story = context.layout.story if is_timed and not is_list else []
        self._text_start = self._doc.span(story[0].block).start if story else start_of_text(self._doc.lines)
        self._groups = link_groups(self._doc)
        start = len(self._doc.lines) if self._text_start is None else self._text_start
        self._leading = [slot for slot, group in self._groups.items() if group[0].at < start]

    def outline(self, headline: Heading | None, *, with_images: bool) -> Outline:
        pictures = pictures_near(self._headings.metadata, self._context.teasers) if with_images else ()
        images: dict[str, str] = {}
        for element, url in islice(pictures, _IMAGES_KEPT):
            images.setdefault(slot_of(element), url)
        return Outline(
            texts=shown_texts(self._headings, headline, self._text_start, self._date_lines()),
            dates=self._own_dates(),
            times=self._times(),
            images=images,
            link_slots=tuple(self._groups)[:MAX_ELEMENTS],
            leading_slots=tuple(self._leading[:MAX_ELEMENTS]),
            short_links=tuple(dict.fromkeys(islice(self._short_links(), _SHORT_LINKS_KEPT))),
            home_links=tuple(islice(self._home_links(), _HOME_LINKS_KEPT)),
        )

    def teasers(self) -> tuple[tuple[str, Teaser], ...]:
        """The best link to each page of the site. A story's links say little, unless it opens with them."""
        best: dict[str, tuple[object, Teaser]] = {}
        for url, order, teaser in self._candidates():
            if url not in best or order > best[url][0]:  # type: ignore[operator]
                best[url] = order, teaser
        return tuple((url, teaser) for url, (_, teaser) in best.items())

    def _candidates(self) -> Iterator[tuple[str, tuple[object, ...], Teaser]]:
        for slot, titles in self._teaser_dates.items():
            for title, date in titles:
                if url := self._target(title.link):
                    in_menu = is_in_menu(title.link)
                    teaser = Teaser(slot, title.title, date.value if date and not in_menu else "", in_menu)
                    yield url, (not in_menu, *rank(title)[:2], bool(teaser.date), len(title.title)), teaser
        # Large menus have no lines.
        menus = self._doc.root.iter("nav") if self._is_list else ()
        for link in islice((link for menu in menus for link in menu.iter("a")), MAX_ITEMS):
            if url := self._target(link):
                yield url, (False,), Teaser(slot_of(link), text_of(link)[:SHORT_LINE], "", True)

    @cached_property
    def _teaser_dates(self) -> dict[str, list[tuple[TitleLink, DateLine | None]]]:
        groups = self._groups
        if not self._is_list:
            groups = {slot: groups[slot] for slot in self._leading if _may_be_list(groups[slot])}
        return {
            slot: list(zip(group, dates_beside(self._doc, group, self._dates), strict=True))
            for slot, group in groups.items()
        }

    @cached_property
    def _dates(self) -> list[DateLine]:
        return shown_dates(self._context, in_text=self._is_list or not self._is_timed)

    def _times(self) -> tuple[str, ...]:
        start = self._context.headline.start
        near = self._doc.lines[max(start - NEAR_LINES, 0) : start + NEAR_LINES]
        found = (time for line in near if len(line.text) < SHORT_LINE for time in _TIME.findall(line.text))
        return tuple(f"{int(hour) % 12}:{minute}" for hour, minute in found)

    def _date_lines(self) -> set[int]:
        """Those with little beside their date."""
        lines = self._doc.lines
        return {
            each.at for each in self._dates if each.text and 2 * len(each.text) > len(lines[each.at].text)
        }

    def _own_dates(self) -> dict[str, str]:
        """Those nearest to the headline. A list's are its teasers', apart from a clock."""
        taken = (
            {date for titles in self._teaser_dates.values() for _, date in titles} if self._is_list else set()
        )
        numbering, start = Numbering(), self._context.headline.start
        end = math.inf if self._is_timed or self._context.end == len(self._doc.lines) else self._context.end
        found = [
            (numbering.next(slot_of(each.element)), each)
            for each in self._dates
            if each not in taken and each.at < end
        ]
        found.sort(key=lambda each: (place_of(each[0])[1] > 2, abs(each[1].at - start)))
        return {slot: each.value for slot, each in found[:_DATES_KEPT]}

    def _target(self, link: HtmlElement) -> str | None:
        href = link.get("href", "#")
        url = None if href.startswith("#") else self._page.link(href)
        return url if url and url != self._page.url and is_same_site(url, self._page.url) else None

    def _short_links(self) -> Iterator[str]:
        titles = (each.title for group in self._groups.values() for each in group)
        return (digest(title) for title in titles if title.count(" ") < MENU_WORDS)

    def _home_links(self) -> Iterator[str]:
        for line in self._doc.lines[: self._text_start or MAX_ELEMENTS]:
            if line.link is not None and line.is_link and is_home_link(line.link):
                yield line.text[:SHORT_LINE]


def _may_be_list(group: list[TitleLink]) -> bool:
    """A list that shows whole posts looks like a story."""
    is_title = (len(group) > 1 or group[0].is_heading) and not is_in_menu(group[0].link)
    return is_title and any(word_count(each.title) > SECTION_WORDS for each in group)
