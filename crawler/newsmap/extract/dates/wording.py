"""What the words around a date say of it."""

import re
from functools import lru_cache

from newsmap.evidence.features import present, size
from newsmap.evidence.titles import word_count
from newsmap.extract.dates.forms import UPDATED
from newsmap.extract.locales import words

_PUBLISHED = words("{published}")
_TODAY = words("{today_is}")
_THIS_STORY = words("{this_story}")
_OF_COMMENT = words(r"(?:{comments}|comment|reply)(?: \w+)? ?[:：] *$")
_SENTENCE_END = re.compile(r"(?:[^\W\d]{3}|\d{4})[.!?。]$")
_BYLINE = words(r"(?:^|[\d,] )(?:{by}|{maybe_by})\b")
_FIELDS = re.compile(r"[|·•–—]| [-/]+ ")
_PLACE = words(r"(?:.{0,40}[,.(\[/|–-] ?(?:{before_date} )?)?", re.NOFLAG)
_ONE_NAME = words(r"[^\W\d]{4,} (?:{before_date} )?")  # A shorter word is rather "on" or "bis".
_SIGNED = re.compile(r"[.!?“”\"»«] ?[(\[](?:[\w./]+,? ){0,2}$")
_ADDRESS_BEFORE = re.compile(r"(?:://|www\.|\b10\.\d{4,}/)\S*$")
_FILE_AFTER = re.compile(r"[\w-]*\.(?:pdf|docx?|jpe?g|png|zip)\b")
_SPAN_BEFORE = re.compile(r"(?<![\d:.])(?:\d\d?\.(?:\d\d?\.(?:\d{4})?)? ?(?:[–-]|[a-z]{1,3}) ?|\d\d?[–-])$")
_SPAN_AFTER = re.compile(r" ?[–-] ?\d\d?\.\d\d?\.\d{4}")
_LABEL = re.compile(r"(\w+) ?[:：] *$")
_DASH = re.compile(r" ?[)\]|/•·–—-]")
_LABEL_DISTANCE = 50  # A label further before a date is about something else.


@lru_cache(maxsize=256)
def label_features(label: str) -> list[str]:
    """`label` is what stands between a date and the one before it."""
    label = label[-_LABEL_DISTANCE:]
    updated = max((match.end() for match in UPDATED().finditer(label)), default=0)
    is_published = _PUBLISHED().search(label, updated)
    return present(
        called_published=is_published,
        called_updated=updated and not is_published,
        called_today=_TODAY().search(label),
        called_a_comments=_OF_COMMENT().search(label),
        labelled=_LABEL.search(label),
    )


def line_features(before: str, after: str) -> list[str]:
    """`before` and `after` are the rest of the date's line."""
    others = word_count(re.sub(r"[\W\d]+", " ", f"{before} {after}"))
    if _THIS_STORY().match(before):
        return ["said_of_this_story"]
    if others > 8 and _is_dateline(before, after):
        return ["opens_a_paragraph"]
    if after in (")", "]") and _SIGNED.search(before):
        return ["signs_a_paragraph"]
    return present(
        size("words_beside", others, (1, 3, 7, 15, 30)),
        in_a_sentence=others > 2 and _SENTENCE_END.search(f"{before}2030{after}"[-5:]),
        in_a_byline=_BYLINE().search(before) or _BYLINE().match(after.lstrip(" ,")),
        one_of_several_fields=_FIELDS.search(before[-3:]) or _FIELDS.match(after) or _FIELDS.match(after, 1),
        after_a_place=others > 2 and not after and before.endswith(", ") and _PLACE().fullmatch(before),
        beside_copyright="©" in before + after,
    )


def is_a_part(before: str, after: str) -> bool:
    """Whether a date is in a URL or a file's name, or in a span of days."""
    is_in_name = _ADDRESS_BEFORE.search(before) or _FILE_AFTER.match(after)
    return bool(is_in_name or _SPAN_BEFORE.search(before[-20:]) or _SPAN_AFTER.match(after))


def _is_dateline(before: str, after: str) -> bool:
    """As in "BERLIN, 10 March 2030 – The council". Without a sign after it, it may be part of a sentence."""
    if not _PLACE().fullmatch(before):
        return bool(_ONE_NAME().fullmatch(before) and _DASH.match(after))
    if _DASH.match(after) or after.lstrip().startswith((":", "(")):
        return True
    return after.lstrip('. „“"«»')[:1].isupper() and (after.startswith(". ") or word_count(before) <= 1)
