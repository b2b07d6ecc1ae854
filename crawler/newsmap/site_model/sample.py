"""A page as the site model learns from it: its own evidence, beside what the site says of it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from newsmap.site_model.evidence import Candidate, Evidence, Trait
from newsmap.site_model.mentions import Mentions
from newsmap.site_model.outline import Outline, ShownText, place_of
from newsmap.site_model.time_zones import closeness
from newsmap.site_model.titles import SECTION_WORDS, is_same_title, key, shares_a_word, word_count
from newsmap.site_model.url_pattern import is_home, url_pattern
from newsmap_pipelines.reasons import Reason

SEVERAL = 3  # Two pages may agree by chance.
MOST = 0.7  # The share of pages that must agree. Editors reword a title or move a date now and then.
_NO_OUTLINE = Outline()


@dataclass(frozen=True)
class SamplePage:
    evidence: Evidence
    mentions: Mentions

    @property
    def outline(self) -> Outline:
        return self.evidence.outline or _NO_OUTLINE

    @property
    def identity(self) -> str:
        """Equal for the copies of one page."""
        return self.evidence.fingerprint or self.evidence.url

    @cached_property
    def titles_shown(self) -> list[ShownText]:
        """Its lines that a feed or a teaser gives as its title. Exact ones, if there are any."""
        titles = set(map(key, self.mentions.titles))
        texts = [each for each in self.outline.texts if any(is_same_title(key(each.text), t) for t in titles)]
        return [each for each in texts if key(each.text) in titles] or texts

    @cached_property
    def is_in_feed(self) -> bool:
        """Whether it bears the title under which a feed lists it."""
        own = [each.text for each in self.outline.texts] + [each.value for each in self.evidence.headlines]
        return any(
            is_same_title(key(text), key(title)) for title in self.mentions.feed_titles for text in own
        )

    @property
    def is_home(self) -> bool:
        return is_home(self.evidence.url)

    def opens_with(self, link_slots: Collection[str]) -> bool:
        return any(slot in link_slots for slot in self.outline.leading_slots)

    def repeats_date(self, value: str) -> bool:
        """Whether it has several dates in the slot that shows `value`, as a list of stories does."""
        own = {place_of(slot)[0] for slot, shown in self.outline.dates.items() if shown == value}
        return any(base in own and number > 1 for base, number in map(place_of, self.outline.dates))

    @property
    def may_be_article(self) -> bool:
        """By its own evidence."""
        return self.evidence.page_type.reason in (None, Reason.NO_DATE)

    @property
    def claims_to_be_article(self) -> bool:
        """By its markup."""
        return self.evidence.page_type.reason is None

    @property
    def is_surely_no_story(self) -> bool:
        return self.evidence.page_type.reason is not None and self.evidence.page_type.is_certain

    @property
    def is_dated(self) -> bool:
        return bool(self.evidence.dates or self.mentions.feed_time or self.mentions.teaser_date)

    def dates_without(self, clocks: Collection[str]) -> list[Candidate]:
        """Its own dates, less those from the slots and the metadata in `clocks`."""
        shown = self.outline.dates
        now = {shown[slot] for slot in clocks if slot in shown}
        now -= {value for slot, value in shown.items() if slot not in clocks}
        return [
            each
            for each in self.evidence.dates
            if each.rule not in clocks and not (each.has(Trait.INFERRED) and each.value in now)
        ]

    def shows_date_besides(self, clocks: Collection[str]) -> bool:
        return bool(self.dates_without(clocks) or self.outline.dates.keys() - clocks)

    @property
    def chosen_text(self) -> ShownText | None:
        """The line that its own rules take for the headline."""
        texts, headlines = self.outline.texts, self.evidence.headlines
        return texts[0] if texts and headlines and texts[0].text == headlines[0].value else None

    @property
    def has_headline(self) -> bool:
        """Whether it shows a heading of more words than the name of a section, an author or a month."""
        shown = (each.value for each in self.evidence.headlines[:1] if each.has(Trait.DISPLAYED))
        return any(word_count(text) > SECTION_WORDS for text in shown)

    @property
    def foreign_heading(self) -> str | None:
        """Its heading, if no list knows it, and its markup and its title agree on quite another."""
        if not self.claims_to_be_article or self.titles_shown or len(self.evidence.headlines) < 2:
            return None
        shown, declared = (each.value for each in self.evidence.headlines[:2])
        title = key(self.evidence.title)
        is_declared = key(declared) in title and word_count(declared) > 1 and declared != self.evidence.title
        return (
            shown if is_declared and key(shown) not in title and not shares_a_word(shown, declared) else None
        )

    @property
    def looks_like_story(self) -> bool:
        """By its own headline, its text and its URL, which has a slug, a number or a query."""
        has_story_url = bool(url_pattern(self.evidence.url).strip("/w"))
        has_text = bool(self.evidence.fingerprint) or self.claims_to_be_article
        return self.may_be_article and self.has_headline and has_text and has_story_url

    @property
    def is_updated_on_its_day(self) -> bool:
        updated = self.mentions.feed_updated
        return updated is not None and any(
            closeness(each.value, updated.isoformat()) for each in self.evidence.dates[:1]
        )

    @property
    def shows_long_title(self) -> bool:
        return any(word_count(each.text) > SECTION_WORDS for each in self.titles_shown)

    @cached_property
    def is_named_story(self) -> bool:
        """Whether a feed or a teaser presents it as a story, under a title that it shows."""
        if self.is_surely_no_story:
            return False
        if self.is_in_feed:
            return self.shows_long_title or self.evidence.page_type.reason is not Reason.LISTING
        return self.shows_long_title and (self.may_be_article or self.mentions.teaser_date is not None)


def most(count: int, total: int) -> bool:
    return count > 0 and count >= MOST * total
