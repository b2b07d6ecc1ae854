"""Putting values into the form that the rules ask for. What cannot be put right becomes None."""

import re
from datetime import UTC, date, datetime

from newsmap_pipelines.items import OptionalTag
from newsmap_pipelines.sitemap import rules

MAX_TAG_LENGTH = 2_000  # Far above any real caption. It keeps a full shard below the size limit.
LIST_TAGS: tuple[OptionalTag, ...] = ("genres", "keywords", "stock_tickers")

_BREAKS = re.compile(r"[\t-\r \x85\u2028\u2029]+")
_ILLEGAL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_NOT_LETTERS = re.compile(r"[\s_-]")
_SPELLINGS = {word.lower(): word for word in (*rules.ACCESS, *rules.GENRES)}


def tidy_text(text: str) -> str:
    """`text` on one line, without control characters and the others that XML forbids."""
    return _BREAKS.sub(" ", _ILLEGAL.sub("", text)).strip()


def tidy_url(url: str | None) -> str | None:
    escaped = rules.writable_url(url) if url else None
    return escaped if escaped and not rules.url_fault(escaped) else None


def tidy_time(when: datetime | date | None) -> str | None:
    """`when` to the second, with its own offset where the schema can express that."""
    if not isinstance(when, datetime):
        return when.isoformat() if when else None
    if when.utcoffset() is None:
        return None
    text = when.isoformat(timespec="seconds")
    return when.astimezone(UTC).isoformat(timespec="seconds") if rules.time_fault(text) else text


def tag_items(tag: OptionalTag, value: str) -> list[str]:
    """The items of an optional tag's value, valid or not, each once and spelled as the schema wants."""
    items = map(tidy_text, value.split(",") if tag in LIST_TAGS else [value])
    return list(dict.fromkeys(_spelled(tag, item) for item in items if item))


def tidy_tag(tag: OptionalTag, value: str) -> str | None:
    """The valid part of an optional tag's value."""
    items = [item for item in tag_items(tag, value) if not rules.TAG_RULES[tag](item)]
    text = ", ".join(items[: rules.MAX_TICKERS] if tag == "stock_tickers" else items)
    return text if 0 < len(text) <= MAX_TAG_LENGTH else None


def _spelled(tag: OptionalTag, item: str) -> str:
    match tag:
        case "access" | "genres":
            return _SPELLINGS.get(_NOT_LETTERS.sub("", item).lower(), item)
        case "stock_tickers":
            return re.sub(" ?: ?", ":", item).upper()
        case "license":
            return rules.writable_url(item) or item
    return item
