"""Which of the dates on a page, or beside its teasers, is that of its first publication?"""

import re
from datetime import datetime, timedelta

from newsmap.decide.case import Case, Question, option_for
from newsmap.evidence.features import present, word_set
from newsmap.evidence.mentions import Mentions
from newsmap.evidence.page import Candidate
from newsmap.evidence.times import SAME_DAY, SAME_MINUTE, closeness, is_now, meanings
from newsmap.evidence.titles import is_same_title, key
from newsmap.site_model.groups import NO_GROUPS, NO_VOTES, Option
from newsmap.site_model.profile import SiteProfile
from newsmap.site_model.repetition import SEVERAL
from newsmap_pipelines.clock import day_of

Dates = list[Candidate]

_MONTH_IN_URL = re.compile(r"/((?:19|20)\d\d)/([01]?\d)/")
_DAYS_FROM_URL = 3  # A story may get its URL some days before it is published.
_BYLINE_LINES = 8
_DAYS_AHEAD = 2  # A later date is rarely a scheduled story's.
_BARE = word_set(
    """0_words_beside called_published in_a_byline labelled date_class time_element one_of_several_fields
    byline_class"""
)
UPDATE = word_set("called_updated update_class only_updated_class last_update_class marked_modified")
_NO_WITNESS = word_set(
    "in_a_sentence 30_or_more_words_beside same_on_most_pages beside_a_teaser now_to_the_second"
)
_BY_THE_STORY = word_set("in_the_story_box no_text_before_it")
_TEASER_SLOT = "date beside its teaser~"
_TRUSTED = 0.8
_FIRST_YEAR = "1990"  # There was no web before.


def _options(case: Case) -> list[Option]:
    found = [*case.page.dates, *_of_teasers(case)]
    near = [date for date in found if _is_byline(date, case.heading)]
    witnesses = [date for date in found if _may_confirm(date, case)]
    return [_option(date, found, near, witnesses, case) for date in found]


def trusted_teaser_dates(mentions: Mentions, site: SiteProfile) -> list[str]:
    """The dates from lists of stories whose dates are chosen for them. Other lists may be of events."""
    dates, stories = (site.groups.get(name, NO_GROUPS) for name in ("date", "story"))

    def is_trusted(slot: str) -> bool:
        tallies = dates.by_slot.get(_TEASER_SLOT + slot, NO_VOTES), stories.by_link.get(slot, NO_VOTES)
        return all(tally.pages >= SEVERAL and tally.support > _TRUSTED * tally.pages for tally in tallies)

    return [teaser.date for teaser in mentions.teasers if teaser.date and is_trusted(teaser.slot)]


def _of_teasers(case: Case) -> list[Candidate]:
    """The earliest date of each slot of teasers, as a list may also show the day of an update."""
    headline, found = key(case.answers["headline"].value or ""), {}
    for teaser in sorted(case.mentions.teasers, key=lambda teaser: teaser.date, reverse=True):
        if teaser.date:
            is_titled = is_same_title(key(teaser.title), headline)
            features = "of_a_teaser " + ("under_its_headline" if is_titled else "under_another_title")
            found[teaser.slot] = Candidate(_TEASER_SLOT + teaser.slot, teaser.date, features)
    return sorted(found.values())


def _is_byline(date: Candidate, heading: Candidate | None) -> bool:
    if heading is None or not date.is_shown:
        return False
    return abs(date.line - heading.line) <= _BYLINE_LINES and date.prose == heading.prose


def _option(date: Candidate, found: Dates, near: Dates, witnesses: Dates, case: Case) -> Option:
    """One of the dates `found`. Those `near` stand by the headline, and `witnesses` may confirm it."""
    fed = case.mentions.feed_time or case.mentions.feed_updated
    with_feed = closeness(date.value, fed.isoformat()) if fed else 0
    others = [other for other in witnesses if _source(other) != _source(date)]
    agreeing = {_source(other) for other in others if closeness(date.value, other.value)}
    features = ["prior", *case.site.repetition.features_of(date), *_in_time(date, case)]
    features += [*_beside_url(date, found, case), *_beside_declared(date, found, witnesses)]
    features += [f"agrees_with_{source}" for source in sorted(agreeing)]
    features += case.place_of(date) if date.is_shown else []
    features += _beside_bylines(date, near) if date in near else []
    is_in_a_sentence = any(other.value == date.value and other.has("in_a_sentence") for other in found)
    features += present(
        day_of_the_feed=with_feed,
        minute_of_the_feed=with_feed == SAME_MINUTE,
        one_of_several_beside_the_story=date.has("in_sidebar") and "_alike" in date.features,
        repeats_a_sentence=date.has("of_a_teaser") and not agreeing and is_in_a_sentence,
        hidden_update=date.has("in_hidden") and date.has("last_update_class"),
        cited_in_a_quotation=date.has("in_quotation") and date.has("links_away"),
        time_of_the_last_change=date.is_shown and date.value == case.page.modified and not agreeing,
    )
    if fed:
        is_confirmed: bool | None = bool(with_feed)
    elif date.has("of_a_teaser"):  # The page may contradict a teaser, but not the reverse.
        is_confirmed = bool(agreeing) if others else None
    else:
        is_confirmed = "a_teaser" in agreeing or None
    return option_for(date, features, is_confirmed)._replace(day=date.value[:10])


def _beside_declared(date: Candidate, found: Dates, witnesses: Dates) -> list[str]:
    declared = [own for own in found if own.has("declared_published")]
    differing = [own for own in declared if not closeness(date.value, own.value)]
    timed = [own for own in declared if ("T" in own.value or date.has("relative")) and own in witnesses]
    is_declared = date in timed or date.has("marked_published")
    return present(
        contradicts_a_declared_time=timed and all(own in differing for own in timed),
        later_than_another_declared=is_declared and any(own.value < date.value for own in differing),
    )


def _beside_bylines(date: Candidate, near: Dates) -> list[str]:
    fits = {other: closeness(date.value, other.value) for other in near}
    differing = [other for other in near if not fits[other]]
    other_times = [other for other in near if "T" in other.value and fits[other] < SAME_MINUTE]
    earlier = [other for other in differing + other_times if other.value[:16] < date.value[:16]]
    label = "publication_class" if date.has("hint_of_an_update") else "labelled"
    return present(
        later_than_another_label=date.has(label) and any(other.has(label) for other in earlier),
        among_other_words_by_a_bare_date=not _is_bare(date) and any(map(_is_bare, differing)),
    )


def _may_confirm(date: Candidate, case: Case) -> bool:
    """Whether a date is independent evidence. One in a sentence, a teaser or on every page is not."""
    return _NO_WITNESS.isdisjoint([*date.features.split(), *case.site.repetition.features_of(date)])


def _is_bare(date: Candidate) -> bool:
    """Whether it stands alone or as a byline has it, and is not the subject of a subtitle."""
    return not _BARE.isdisjoint(date.features.split()) and UPDATE.isdisjoint(date.features.split())


def _source(date: Candidate) -> str:
    if date.is_shown:
        return "the_page"
    return "a_teaser" if date.has("of_a_teaser") else "the_url" if date.slot == "URL" else "metadata"


def _in_time(date: Candidate, case: Case) -> list[str]:
    when, now = min(meanings(date.value), key=day_of), case.page.fetched_at
    days_ahead = (day_of(when) - now.date()).days if now else 0
    is_steady = "differs_from_page_to_page" in case.site.repetition.features_of(date)
    may_be_clock = now and is_now(date.value, now) and not is_steady
    is_day_of_record = date.has("dublin_core") and not isinstance(when, datetime)
    is_only_shown = date.is_shown and not date.has("marked_published")
    return present(
        with_zone=isinstance(when, datetime) and when.tzinfo,
        today_and_set_apart=may_be_clock and date.is_shown and _BY_THE_STORY.isdisjoint(case.place_of(date)),
        declared_as_now=may_be_clock and date.has("declared_date") and not is_day_of_record,
        in_the_future=days_ahead > _DAYS_AHEAD,
        shown_and_in_the_future=is_only_shown and days_ahead > 4 * _DAYS_AHEAD,
        before_the_web=date.value < _FIRST_YEAR,
    )


def _beside_url(date: Candidate, found: Dates, case: Case) -> list[str]:
    """How a date fits the URL, which keeps the day or the month of first publication."""
    days = [day_of(when) for when in meanings(date.value)]
    in_url = next((other for other in found if other.slot == "URL" and other is not date), None)
    if date.has("declared_published") and date.has("json_ld"):
        return []  # A story may keep the URL of its draft.
    if in_url and in_url.has("as_folder"):
        gap = min(abs(day - day_of(meanings(in_url.value)[0])).days for day in days)
        return present(far_from_the_url=gap > _DAYS_FROM_URL)
    if in_url and in_url.has("opens_slug"):
        return present(later_than_the_url=min(days) > day_of(meanings(in_url.value)[0]) + timedelta(days=1))
    if date.slot != "URL" and (month := _MONTH_IN_URL.search(case.page.url)):
        gap = min(abs((day.year - int(month[1])) * 12 + day.month - int(month[2])) for day in days)
        return present(month_of_the_url=gap == 0, far_from_the_url=gap > 1)
    return []


def _is_same_day(one: str, other: str) -> bool:
    return one[:10] == other[:10] or closeness(one, other) > SAME_DAY


DATE = Question("date", _options, _is_same_day)
