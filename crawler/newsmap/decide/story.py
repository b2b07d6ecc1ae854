"""Is the page a story?"""

from newsmap.decide.case import Case, Option, Question
from newsmap.decide.date import teaser_slot
from newsmap.evidence.features import present, size
from newsmap.evidence.page import FIXED, Candidate, link_digest
from newsmap.evidence.titles import SECTION_WORDS, is_same_title, key, word_count
from newsmap.site_model.groups import NO_GROUPS

_OF_HEADLINE = (
    "links_away", "links_to_its_page", "first_of_two_alike", "first_of_many_alike", "later_of_two_alike",
    "later_of_many_alike", "same_on_most_pages", "same_on_several_pages", "equals_title", "unlike_title",
    "not_shown", "like_url", "shows_a_date", "in_article", "in_sidebar", "h1",
)  # fmt: skip
_OF_DATE = (
    "declared_published", "in_url", "beside_a_teaser", "beside_a_link", "first_of_two_alike", "first_of_many_alike",
    "same_on_most_pages", "in_the_future", "event_class", "called_published", "agrees_with_a_teaser", "within_text",
)  # fmt: skip


def _options(case: Case) -> list[Option]:
    """There is one. Its slot is the page's structure: where it has its headline and its date."""
    page, headline, date = (
        case.page,
        case.answers["headline"],
        _shown_date(case) or case.answers["date"].chosen,
    )
    date_slot = "" if date is None or date.has("of_a_teaser") else date.slot
    slot = f"{headline.chosen.slot if headline.chosen else ''}, {date_slot}"
    if page.earlier_kind:
        return [Option(Candidate("", "" if page.earlier_kind[0] else page.url, FIXED), {})]
    own = [name for name in page.features.split() if name not in case.site.repetition.page_features]
    if date and date.is_shown and page.fingerprint:  # A bot challenge has no byline.
        own = [name for name in own if name != "titled_as_a_challenge"]
    features = dict.fromkeys(
        ["prior", *own, *_of_headline(case), *_of_date(case), *_of_text(case), *_of_mentions(case)], 1.0
    )
    features["sure_of_its_date"] = case.answers["date"].probability
    links = tuple(sorted({teaser.slot for teaser in case.mentions.teasers}))
    day = date.value[:10] if date else ""
    is_in_feed = "in_a_feed" in features
    traits = frozenset(name for name in features if not name[0].isdigit() and not name.endswith("feed"))
    return [Option(Candidate(slot, headline.value or page.url), features, is_in_feed, links, traits, day)]


def _shown_date(case: Case) -> Candidate | None:
    """The chosen date as readers see it."""
    answer = case.answers["date"]
    same = (own for own in answer.options if answer.chosen and own.probability == answer.probability)
    return next((own.option.candidate for own in same if own.option.candidate.is_shown), None)


def _features(option: Option) -> set[str]:
    return {*option.candidate.features.split(), *option.features}


def _of_headline(case: Case) -> list[str]:
    answer = case.answers["headline"]
    if answer.value is None:
        return ["no_headline"]
    features = _features(answer.options[0].option)
    found = [f"headline_{name}" for name in _OF_HEADLINE if name in features]
    return [*found, size("words_in_headline", word_count(answer.value), (2, 3, 5))] + present(
        headline_is_a_teaser="links_away" in features and not {"equals_title", "like_title"} & features,
        headline_in_doubt=answer.probability < 0.7,
        headline_not_in_title=case.page.title and key(answer.value)[:16] not in key(case.page.title),
    )


def _of_date(case: Case) -> list[str]:
    answer, shown = case.answers["date"], _shown_date(case)
    days = {date.value[:10] for date in case.page.dates if date.is_shown and not date.has("in_sidebar")}
    if answer.chosen is None:
        dates, headlines = (case.site.groups.get(name, NO_GROUPS) for name in ("date", "headline"))
        kind = "site_without_dates" if headlines.by_pattern and dates.most_support < 1 else "no_date"
        kind = "date_only_in_a_feed" if case.mentions.feed_time else kind
        return [kind, *present(dates_of_others=len(days) > 1)]
    same = [
        own.option
        for own in answer.options
        if own.probability == answer.probability and (own.score > 0 or own is answer.options[0])
    ]
    slots = [option.candidate.slot for option in same]
    features = set().union(*map(_features, same))
    return [f"date_{name}" for name in _OF_DATE if name in features] + present(
        date_shown=shown,
        dated_and_seen_alone=not case.site.groups.get("headline", NO_GROUPS).by_pattern
        and len(days) < 2
        and not case.page.teaser_lines[2:],
        several_stories_alike=shown
        and case.heading
        and "_alike" in shown.features
        and "_alike" in case.heading.features,
        date_only_of_a_teaser=all(own.startswith(teaser_slot("")) for own in slots),
        date_by_the_headline=shown and case.heading and abs(shown.line - case.heading.line) < 6,
        dates_of_others=len(days) > 1,
    )


def _of_text(case: Case) -> list[str]:
    """A story has its text under its headline, where a list has the titles of other pages."""
    page, heading = case.page, case.heading
    line, above, stop = (heading.line, heading.prose, heading.box[1]) if heading else (-1, 0, 10_000)
    later = [(at, prose) for at, prose in page.teaser_lines if at >= line]
    opening = (later[0][1] if later else page.prose) - above
    return [
        size("letters_of_text", page.prose - above, (1, 150, 600, 2000)),
        size("teasers", sum(at < stop for at, _ in later), (1, 2, 3, 6)),
        *present(
            opens_with_teasers=later and opening < 100,
            opens_with_long_text=opening > 600,
            teasers_and_no_text=later and page.prose == above,
        ),
    ]


def _of_mentions(case: Case) -> list[str]:
    mentions, headline = case.mentions, key(case.answers["headline"].value or "")
    everywhere = [
        not teaser.date and link_digest(teaser.title) in case.site.repetition.links
        for teaser in mentions.teasers
    ]
    titled = [teaser for teaser in mentions.teasers if is_same_title(key(teaser.title), headline)]
    is_in_feed = bool(mentions.feed_titles or mentions.feed_time) and not mentions.is_of_other_url
    return present(
        in_a_feed=is_in_feed,
        headline_in_a_feed=any(is_same_title(key(title), headline) for title in mentions.feed_titles),
        in_a_news_sitemap=mentions.sitemap_time,
        teased_by_its_headline=any(
            not teaser.in_menu and word_count(teaser.title) > SECTION_WORDS for teaser in titled
        ),
        teased_with_a_date=any(teaser.date for teaser in titled),
        teased_in_several_places=len([teaser for teaser in titled if not teaser.in_menu]) > 1,
        linked_by_other_words=mentions.teasers and not titled,
        linked_by_a_word_or_two=mentions.teasers
        and all(word_count(teaser.title) <= SECTION_WORDS for teaser in mentions.teasers),
        in_a_menu_by_its_headline=any(teaser.in_menu for teaser in titled),
        linked_from_every_page=any(everywhere),
        only_linked_from_every_page=everywhere and all(everywhere),
        in_a_menu=any(teaser.in_menu for teaser in mentions.teasers),
        only_in_menus=mentions.teasers and all(teaser.in_menu for teaser in mentions.teasers),
    )


STORY = Question("story", _options)
