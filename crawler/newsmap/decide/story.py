"""Is the page a story?"""

from newsmap.decide.case import Case, Question
from newsmap.evidence.features import present, size, word_set
from newsmap.evidence.page import FIXED, Candidate, title_digest
from newsmap.evidence.titles import SECTION_WORDS, is_same_title, key, word_count
from newsmap.site_model.groups import NO_GROUPS, Option

_OF_HEADLINE = word_set(
    """links_away first_of_two_alike first_of_many_alike later_of_many_alike same_on_most_pages
    same_on_several_pages equals_title not_shown like_url in_article in_sidebar h1"""
)
_OF_DATE = word_set(
    """declared_published in_url beside_a_teaser beside_a_link first_of_two_alike first_of_many_alike
    same_on_most_pages in_the_future event_class called_published agrees_with_a_teaser within_text"""
)


def _options(case: Case) -> list[Option]:
    """The one option. Its slot is the page's structure: where it has its headline and its date."""
    page, headline, shown = case.page, case.answers["headline"], _shown_date(case)
    date = shown or case.answers["date"].chosen
    date_slot = "" if date is None or date.has("of_a_teaser") else date.slot
    # A selector's value has no features, but the same text among the usual candidates has.
    first_two = (own.option for own in headline.options[:2] if headline.chosen)
    best = min(first_two, key=lambda option: option.candidate.has(FIXED), default=None)
    slot = f"{best.candidate.slot if best else ''}, {date_slot}"
    if page.earlier_kind:
        return [Option(Candidate("", "" if page.earlier_kind[0] else page.url, FIXED), {})]
    own = [name for name in page.features.split() if name not in case.site.repetition.page_features]
    if shown and page.fingerprint:  # A bot challenge has no byline.
        own = [name for name in own if name != "titled_as_a_challenge"]
    own += [*_of_headline(case, best), *_of_date(case, shown), *_of_text(case), *_of_mentions(case)]
    features = dict.fromkeys(own, 1.0) | {"prior": 1, "sure_of_its_date": case.answers["date"].probability}
    links = tuple(sorted({link.slot for link in case.mentions.teasers if link.date}))
    day = date.value[:10] if date else ""
    is_in_feed = "in_a_feed" in features
    traits = frozenset(name for name in features if not name[0].isdigit() and not name.endswith("feed"))
    return [Option(Candidate(slot, headline.value or page.url), features, is_in_feed, links, traits, day)]


def _shown_date(case: Case) -> Candidate | None:
    """The chosen date as readers see it."""
    answer = case.answers["date"]
    same = (own for own in answer.options if answer.chosen and own.probability == answer.probability)
    return next((own.option.candidate for own in same if own.option.candidate.is_shown), None)


def _of_headline(case: Case, best: Option | None) -> list[str]:
    answer = case.answers["headline"]
    if best is None or answer.value is None:
        return ["no_headline"]
    features = best.features
    return present(
        *(f"headline_{name}" for name in features if name in _OF_HEADLINE),
        size("words_in_headline", word_count(answer.value), (2, 3, 5)),
        headline_is_a_teaser="links_away" in features and {"equals_title", "like_title"}.isdisjoint(features),
        headline_in_doubt=answer.probability < 0.7,
        headline_not_in_title=case.page.title and key(answer.value)[:16] not in key(case.page.title),
    )


def _of_date(case: Case, shown: Candidate | None) -> list[str]:
    answer, heading, groups = case.answers["date"], case.heading, case.site.groups
    days = {date.value[:10] for date in case.page.dates if date.is_shown and not date.has("in_sidebar")}
    is_alone = not groups.get("headline", NO_GROUPS).by_pattern
    if answer.chosen is None:
        kind = "no_date" if is_alone or groups["date"].whole.support >= 1 else "site_without_dates"
        kind = "date_only_in_a_feed" if case.mentions.feed_time else kind
        return present(kind, dates_of_others=len(days) > 1)
    best, *others = (own for own in answer.options if own.probability == answer.probability)
    same = [best.option, *(own.option for own in others if own.score > 0)]
    return [f"date_{name}" for option in same for name in option.features if name in _OF_DATE] + present(
        date_shown=shown,
        dated_and_seen_alone=is_alone and len(days) < 2 and not case.page.teaser_lines[2:],
        several_stories_alike=all(found and "_alike" in found.features for found in (shown, heading)),
        date_only_of_a_teaser=all(option.candidate.has("of_a_teaser") for option in same),
        date_by_the_headline=shown and heading and abs(shown.line - heading.line) < 6,
        dates_of_others=len(days) > 1,
    )


def _of_text(case: Case) -> list[str]:
    """What stands under the headline: a story has its text there, and a list the titles of other pages."""
    page, heading = case.page, case.heading
    line, above, stop = (heading.line, heading.prose, heading.box[1]) if heading else (-1, 0, 10_000)
    later = [(at, prose) for at, prose in page.teaser_lines if at >= line]
    opening = (later[0][1] if later else page.prose) - above
    return present(
        size("letters_of_text", page.prose - above, (1, 150, 600, 2000)),
        size("teasers", sum(at < stop for at, _ in later), (1, 2, 3, 6)),
        opens_with_teasers=later and opening < 100,
        opens_with_long_text=opening > 600,
        teasers_and_no_text=later and page.prose == above,
    )


def _of_mentions(case: Case) -> list[str]:
    mentions, headline = case.mentions, key(case.answers["headline"].value or "")
    links, usual = mentions.teasers, case.site.repetition
    titled = [link for link in links if is_same_title(key(link.title), headline)]
    teasers = [link for link in titled if not link.in_menu]
    is_named = any(is_same_title(key(title), headline) for title in mentions.feed_titles)
    is_blank = not (case.page.fingerprint or case.answers["date"].chosen)
    return present(
        in_a_feed=is_named or ((mentions.feed_titles or mentions.feed_time) and not mentions.is_of_other_url),
        headline_in_a_feed=is_named,
        nothing_of_its_feed_entry=mentions.feed_time and is_blank and not is_named,
        in_a_news_sitemap=mentions.sitemap_time,
        teased_by_its_headline=any(word_count(link.title) > SECTION_WORDS for link in teasers),
        teased_with_a_date=any(link.date for link in titled),
        teased_in_several_places=len(teasers) > 1,
        linked_by_other_words=links and not titled,
        linked_by_a_word_or_two=links and all(word_count(link.title) <= SECTION_WORDS for link in links),
        in_a_menu_by_its_headline=len(titled) > len(teasers),
        named_on_every_page=any(title_digest(link.title) in usual.links for link in titled),
        beside_the_home_link=any(link.slot in usual.menus for link in titled),
        in_a_menu=any(link.in_menu for link in links),
    )


STORY = Question("story", _options)
