"""Where a template has its headline, and what else stands in that element."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from newsmap.site_model.evidence import StoredModel
from newsmap.site_model.outline import Outline, ShownText, place_of
from newsmap.site_model.sample import SEVERAL, SamplePage, most
from newsmap.site_model.titles import key

_HEADING = re.compile(r"h\d")
_JOINERS = " :|·•–—-"  # What stands between a headline and a date or a label.
_SIGN = re.compile(
    r"""\s*[^\w\s.!?…。！？"'”’“»«)\]」』）》%]+$"""
)  # One that ends no sentence or quotation.


class HeadlineSlot(StoredModel):
    slot: str
    other_parts: tuple[str, ...] = ()
    """The elements in it that are no part of the headline, such as a date or a permalink's sign."""
    prefix: str = ""
    suffix: str = ""

    def read(self, outline: Outline) -> str | None:
        for each in outline.texts:
            if each.slot == self.slot:
                return (
                    _without(each, self.other_parts).removeprefix(self.prefix).removesuffix(self.suffix)
                    or None
                )
        return None


def shared_headings(pages: Sequence[SamplePage]) -> tuple[str, ...]:
    """The supposed headlines that stand on most pages with their slot, and that nothing else confirms."""
    distinct = list({page.identity: page for page in pages}.values())
    texts = Counter(each[:2] for page in distinct for each in page.outline.texts)
    slots = Counter(each.slot for page in distinct for each in page.outline.texts)
    shared, confirmed = set(), set()
    for page in distinct:
        if (chosen := page.chosen_text) and page.may_be_article:
            is_declared = page.claims_to_be_article and key(chosen.text) in key(page.evidence.title)
            if is_declared or chosen in page.titles_shown:
                confirmed.add(chosen.text)
            elif texts[chosen[:2]] >= SEVERAL and most(texts[chosen[:2]], slots[chosen.slot]):
                shared.add(chosen.text)
    return tuple(sorted(shared - confirmed))


class Vote(NamedTuple):
    page: SamplePage
    slots: list[str]
    """Those that seem to hold its headline."""
    possible: list[str]
    """Those that may hold it, if the site's other stories have it there."""


def headline_votes(stories: Sequence[SamplePage], pages: Sequence[SamplePage]) -> list[Vote]:
    """What several pages show in one slot is no story's own, unless a feed or a teaser says so."""
    shown = {(page.identity, *each[:2]) for page in pages for each in page.outline.texts}
    uses = Counter(each[1:] for each in shown)
    return [
        _vote(page, [each for each in page.outline.texts if uses[each[:2]] < SEVERAL]) for page in stories
    ]


def _vote(page: SamplePage, own: list[ShownText]) -> Vote:
    slots, named = [each.slot for each in own], [each.slot for each in page.titles_shown]
    if not named:
        return Vote(page, [slot for slot in slots[:1] if place_of(slot)[1] < SEVERAL], slots)
    # A feed may give the title for search engines, which a bar at the top repeats. Readers see the h1.
    has_own_h1 = page.has_headline and own[:1] == [page.outline.texts[0]] and slots[0].startswith("h1")
    is_in_bar = has_own_h1 and not any(_HEADING.match(slot) for slot in named)
    return Vote(page, slots[:1], slots[:1]) if is_in_bar else Vote(page, named, named)


def learn_headline_slot(slot: str, members: Sequence[SamplePage]) -> HeadlineSlot:
    shown = [
        (each, page.mentions.titles) for page in members for each in page.outline.texts if each.slot == slot
    ]
    other_parts = _other_parts(shown)
    texts = {_without(each, other_parts): titles for each, titles in shown}
    if len(texts) < SEVERAL:
        return HeadlineSlot(slot=slot, other_parts=other_parts)
    prefix, suffix = _shared_ends(texts)
    return HeadlineSlot(slot=slot, other_parts=other_parts, prefix=prefix, suffix=suffix)


def _without(shown: ShownText, names: Collection[str]) -> str:
    text = shown.text
    for parts, cut in ((shown.parts, str.removeprefix), (shown.parts[::-1], str.removesuffix)):
        for name, part in parts:
            if name not in names:
                break
            text = rest.strip(_JOINERS) if (rest := cut(text, part)) != text else text
    return text or shown.text


def _other_parts(shown: list[tuple[ShownText, list[str]]]) -> tuple[str, ...]:
    """The parts that the titles lack, and those that are the same on all pages."""
    values, in_title = defaultdict(list), defaultdict(list)
    for each, titles in shown:
        whole = key(each.text)
        fitting = [title for title in map(key, titles) if title and title in whole]
        for name, part in each.parts:
            values[name].append(part)
            if fitting and key(part):
                in_title[name].append(any(key(part) in title or title in key(part) for title in fitting))
    is_shared = {name: len(parts) == len(shown) and len(set(parts)) == 1 for name, parts in values.items()}
    return tuple(
        name
        for name in sorted(values)
        if not any(in_title[name]) and (len(in_title[name]) >= 2 or is_shared[name])
    )


def _shared_ends(texts: dict[str, list[str]]) -> tuple[str, str]:
    """What stands before and after the title in all headings. Without titles, only a sign counts."""
    ends = Counter(
        (before, after)
        for text, titles in texts.items()
        for before, found, after in (text.partition(title) for title in sorted(set(titles)) if title)
        if found
    )
    for (before, after), count in ends.most_common(1):
        if count >= 2 and most(count, ends.total()):
            is_shared = all(text.startswith(before) and text.endswith(after) for text in texts)
            return (before, after) if is_shared else ("", "")
    signs = {sign[0] if (sign := _SIGN.search(text)) else "" for text in texts}
    return "", signs.pop() if len(signs) == 1 else ""
