"""Learning a site: what its pages repeat, the votes on each question, its name and its time zone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from newsmap.decide.case import Case, Question, Weighed
from newsmap.decide.date import DATE
from newsmap.decide.headline import HEADLINE
from newsmap.decide.image import IMAGE
from newsmap.decide.instant import credible_dates, feed_time_of, shown_orders
from newsmap.decide.story import STORY
from newsmap.decide.weighing import Weights, answer, weigh_alone
from newsmap.evidence.mentions import NO_MENTIONS, Mentions
from newsmap.evidence.page import Evidence
from newsmap.evidence.times import closeness
from newsmap.site_model.groups import Vote, count_votes
from newsmap.site_model.names import Naming, commonest, language_of
from newsmap.site_model.profile import SiteProfile
from newsmap.site_model.repetition import MOST, NEARLY_ALL, SEVERAL, learn_repetition
from newsmap.site_model.time_zones import has_false_utc, local_times, possible_zones

QUESTIONS = (HEADLINE, DATE, IMAGE, STORY)
"""Each may use the answers to the earlier ones."""


def decide(case: Case, weights: Weights, questions: Sequence[Question] = QUESTIONS) -> Case:
    for question in questions:
        alone = weigh_alone(question, question.options(case), weights)
        case.answers[question.name] = answer(question, case, alone, weights)
    return case


def learn_profile(
    pages: Sequence[Evidence], mentions: Mapping[str, Mentions], weights: Weights
) -> SiteProfile:
    def headline_of(page: Evidence) -> str | None:
        case = Case(page, mentions.get(page.url, NO_MENTIONS), SiteProfile(repetition=repetition))
        return decide(case, weights, [HEADLINE]).answers["headline"].value

    repetition, naming = learn_repetition(pages, mentions), Naming(mentions, headline_of)
    site = SiteProfile(
        name=naming.name(pages),
        language=commonest(map(language_of, pages)),
        affixes=naming.affixes(pages),
        logos=tuple(sorted({logo for page in pages for logo in page.logos})),
        repetition=repetition,
        mentions={page.url: mentions.get(page.url, NO_MENTIONS) for page in pages},
    )
    cases = [Case(page, site.mentions[page.url], site) for page in pages]
    for question in QUESTIONS:
        for case, alone in zip(cases, hold_vote(question, cases, weights), strict=True):
            case.answers[question.name] = answer(question, case, alone, weights)
    stories = [case for case in cases if case.answers["story"].chosen]
    times = _of_time(stories or [case for case in cases if case.mentions.feed_time], pages)
    labels = [label for case in stories for label in case.labels()]
    counts, share = Counter(own.value for own in labels), {own.value: MOST for own in labels if own.features}
    captions = [own for own in counts if SEVERAL <= counts[own] >= share.get(own, NEARLY_ALL) * len(stories)]
    editions = naming.editions(pages, [own.page for own in stories])
    return site.model_copy(update={"editions": editions, "captions": tuple(sorted(captions))} | times)


def hold_vote(question: Question, cases: Sequence[Case], weights: Weights) -> list[list[Weighed]]:
    """Weigh each page alone, and enter the votes in the profile of their site. Copies have one vote."""
    alone = [weigh_alone(question, question.options(case), weights) for case in cases]
    pairs = (pair for pair in zip(cases, alone, strict=True) if not pair[0].page.earlier_kind)
    voters = {(case.page.identity, case.pattern): own for case, own in pairs}
    votes = ([Vote(voter[1], own.option, own.probability) for own in voters[voter]] for voter in voters)
    for case in cases[:1]:
        case.site.groups[question.name] = count_votes(votes)
    return alone


def _of_time(stories: Sequence[Case], pages: Sequence[Evidence]) -> dict[str, object]:
    """The profile's fields on time zones, and on the order of day and month."""
    dated = [(case, date.value, feed_time_of(case)) for case in stories for date in credible_dates(case)[:1]]
    false_utc = has_false_utc((case.page, date, fed) for case, date, fed in dated if fed)
    times = (local_times(credible_dates(case, false_utc), feed_time_of(case)) for case in stories)
    orders: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    for slot, is_day_first in _orders(stories, pages):
        orders[slot][is_day_first] += 1
    usual = {slot: order for slot, counts in sorted(orders.items()) if (order := _usual(counts)) is not None}
    return {
        "zones": possible_zones(list(chain.from_iterable(times))),
        "false_utc": false_utc,
        "day_first": _usual(sum(orders.values(), Counter())),
        "day_first_in": usual,
    }


def _orders(stories: Sequence[Case], pages: Sequence[Evidence]) -> Iterator[tuple[str, bool]]:
    """As `shown_orders`, and also for the dates that another date settles."""
    yield from chain.from_iterable(map(shown_orders, pages))
    for case in stories:
        dates, fed = credible_dates(case), feed_time_of(case)
        others = [date.value for date in dates if "|" not in date.value] + ([fed.isoformat()] if fed else [])
        for date in (date for date in dates if "|" in date.value):
            fits = [any(closeness(value, other) for other in others) for value in date.value.split("|")]
            yield from [(date.slot, fits[0])] * (sum(fits) == 1)


def _usual(counts: Counter[bool]) -> bool | None:
    return next((order for order in counts if counts[order] >= NEARLY_ALL * counts.total()), None)
