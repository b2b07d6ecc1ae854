"""Labelled sites, as the evidence of their pages beside the truth."""

import gzip
import json
import lzma
import random
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from urllib.parse import quote, unquote

from newsmap.discovery.responses import mentions_in
from newsmap.discovery.sources import read_source
from newsmap.discovery.url_patterns import is_action, url_pattern
from newsmap.evidence.mentions import Mentions, by_url
from newsmap.evidence.page import Evidence
from newsmap.evidence.times import SAME_MINUTE, closeness
from newsmap.extract import ReadingSettings, Unreadable, gather, parse
from newsmap.extract.image_files import marks_of
from newsmap_pipelines.urls import is_marked_copy, normalize

SETTINGS = ReadingSettings()
MOST_STORIES, MOST_OTHERS = 200, 200  # Of one site.
_COPY = re.compile(r"\b(?:amp|print|embed|showComment|var_mode|nggallery)\b")
_TYPOGRAPHY = str.maketrans("‘’“”„«»–—", '\'\'"""""--')


def plain(text: str) -> str:
    letters = unicodedata.normalize("NFKC", unescape(text)).translate(_TYPOGRAPHY)
    return re.sub("-+", "-", "".join(c for c in letters.casefold() if unicodedata.category(c)[0] not in "CZ"))


@dataclass(frozen=True)
class Label:
    """None stands for what is not known, and an empty tuple for what the story does not have."""

    is_story: bool | None
    headlines: tuple[str, ...] | None = None
    days: tuple[str, ...] | None = None
    instant: str | None = None
    images: tuple[str, ...] | None = None

    def has_headline(self, text: str) -> bool:
        return plain(text) in map(plain, self.headlines or ())

    def has_day(self, value: str) -> bool:
        return any(meaning[:10] in (self.days or ()) for meaning in value.split("|")) or self.has_minute(
            value
        )

    def has_minute(self, value: str) -> bool:
        return self.instant is not None and closeness(value, self.instant) == SAME_MINUTE

    def has_image(self, url: str) -> bool:
        return any(
            image in unquote(url) or set(marks_of(url)) & set(marks_of(image)) for image in self.images or ()
        )


@dataclass
class Example:
    name: str
    kind: str
    """`published`, `recorded`, `invented`, or the name of a set in the corpus."""
    pages: list[Evidence] = field(default_factory=list)
    labels: dict[str, Label] = field(default_factory=dict)
    feeds: dict[str, Mentions] = field(default_factory=dict)

    @property
    def family(self) -> str:
        """The themes of one CMS, and the editions of one site, are left out of a fitting together."""
        return re.split(r"[-\d]", self.name)[0] or self.name if self.kind == "recorded" else self.name[:8]

    def add(self, url: str, body: bytes, now: datetime, label: Label | None, kind: str = "text/html") -> None:
        with suppress(Unreadable):
            if source := read_source(body, url):
                self.feeds = by_url([*self.feeds.items(), *mentions_in(source)])
            elif label:
                self.pages.append(
                    gather(parse(body, url, headers={"content-type": kind}, fetched_at=now), SETTINGS)
                )
                self.labels[url] = label


def read_recording(file: Path) -> Example:
    site = json.loads(lzma.decompress(file.read_bytes()))
    return (_recorded if "truth" in site else _published)(file.name.removesuffix(".json.xz"), site)


def _recorded(name: str, site: dict) -> Example:
    example, now = Example(name, "recorded"), datetime.fromisoformat(site["recorded_at"])
    stories = {unquote(row["path"]): row for row in site["truth"] if row["kind"] == "story"}
    others = sorted(path for path, response in site["responses"].items() if response["status"] == 200)
    for path in others:
        label, response = Label(False), site["responses"][path]
        if row := stories.get(unquote(path)):
            images = tuple(filter(None, [row["image"]]))
            label = Label(True, (row["title"],), (row["published"][:10],), row["published"], images)
        if not is_action(url := site["origin"] + path):
            example.add(url, response["body"].encode(), now, label, "text/html; charset=utf-8")
    return _without_unsure(example, None)


def _published(name: str, site: dict) -> Example:
    example, now = Example(name, "published"), datetime.fromisoformat(site["clock"])
    stories = {address: story for story in site["stories"] for address in story["addresses"]}
    addresses = sorted(address for address, (status, *_) in site["responses"].items() if status == 200)
    random.Random(name).shuffle(addresses)
    addresses.sort(key=lambda address: address != site["home"])
    counts: Counter[object] = Counter()
    for address in addresses:
        _, kind, body = site["responses"][address]
        label, story = Label(False), stories.get(address)
        if story and (story["optional"] or _COPY.search(address)):
            label = Label(None)
        elif story:
            headlines = None if "\ufffd" in story["headline"] else (story["headline"],)
            label = Label(True, headlines, tuple(story["days"]), story["instant"])
        counts.update([label.is_story, id(story)] * ("html" in kind))
        is_kept = counts[label.is_story] <= (MOST_OTHERS if label.is_story is False else MOST_STORIES)
        url = normalize(site["origin"] + quote(address, safe="/?&=,;:+@!$'()*", errors="surrogateescape"))
        if url and ("html" not in kind or is_kept) and not is_action(url):
            example.add(
                url, body.encode(errors="surrogateescape"), now, label if "html" in kind else None, kind
            )
    return _without_unsure(example, site["complete_since"], {story["headline"] for story in site["stories"]})


def _without_unsure(example: Example, since: str | None, headlines: set[str] | None = None) -> Example:
    """A page that is labelled as no story may be a copy of one, or older than the feed of the labels."""
    stories = [page for page in example.pages if example.labels[page.url].is_story]
    known = {plain(text) for text in headlines or () if text}
    known |= {plain(text) for label in example.labels.values() for text in label.headlines or ()}
    shapes = {url_pattern(page.url).replace("w", "S") for page in stories}
    label_of = lambda page: example.labels[page.url]  # noqa: E731
    headline_slots = {
        text.slot
        for page in stories
        for text in page.headlines
        if text.is_shown and label_of(page).has_headline(text.value)
    }
    date_slots = {date.slot for page in stories for date in page.dates if label_of(page).has_day(date.value)}
    for page in example.pages:
        if example.labels[page.url].is_story is False:
            shown = [
                text
                for text in page.headlines
                if "_alike" not in text.features and not text.has("links_away")
            ]
            is_copy = any(
                plain(text.value) in known and plain(text.value) in plain(page.title)
                for text in page.headlines
            )
            is_copy |= bool(_COPY.search(page.url)) or (
                is_marked_copy(page.url) and any(plain(text.value) in known for text in shown)
            )
            is_old = any(date.slot in date_slots and date.value < (since or "") for date in page.dates)
            is_alike = (
                any(text.slot in headline_slots for text in shown)
                or url_pattern(page.url).replace("w", "S") in shapes
            )
            is_list = any(
                page.has(f"url_of_a_{kind}") for kind in ("tag", "section", "calendar", "later_page")
            )
            if is_copy or (since and is_alike and not is_list and (is_old or not date_slots)):
                example.labels[page.url] = Label(None)
    return example


def read_corpus(folder: Path) -> list[Example]:
    """Each page of one of its sets is a site of its own."""
    examples, now = [], datetime(2026, 9, 1, tzinfo=UTC)
    for line in (folder / "labels.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        when = row.get("published")
        label = Label(
            row.get("article", True),
            tuple(row["headline"]) if "headline" in row else None,
            (when[:10],) if when else None,
            when if when and "T" in when else None,
            tuple(row["image"]) if "image" in row else None,
        )
        examples.append(example := Example(row["file"], folder.name))
        kind = "text/html" + f"; charset={row.get('charset')}" * ("charset" in row)
        example.add(
            normalize(row["url"]) or "",
            gzip.decompress((folder / row["file"]).read_bytes()),
            now,
            label,
            kind,
        )
    return examples
