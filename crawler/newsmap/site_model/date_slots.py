"""Where a template has the date of publication, and which of its metadata the site does not bear out."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from newsmap.site_model.evidence import StoredModel, Trait
from newsmap.site_model.outline import Outline, place_of
from newsmap.site_model.sample import SEVERAL, SamplePage, most
from newsmap.site_model.time_zones import closeness

_NEARLY_ALL = 0.9  # A template shows its date on every page. Dates in the text come and go.
Values = list[tuple[SamplePage, str]]
"""What one slot or rule gives on each page that has it."""


class DateSlot(StoredModel):
    slot: str | None = None
    on_all: bool = False
    """Whether every story of the sample has a date there."""
    false_rules: tuple[str, ...] = ()
    """Metadata that gives some other time, such as that of the site's last build."""

    def read(self, outline: Outline) -> str | None:
        return outline.dates.get(self.slot or "")

    def correction_of(self, guess: str | None, outline: Outline) -> str | None:
        """The template's date, unless the page's rules chose it or a later one with the same markup."""
        base = place_of(self.slot or "")[0]
        alike = [value for slot, value in outline.dates.items() if place_of(slot)[0] == base]
        shown = self.read(outline)
        return None if guess == shown or (guess in alike and self.slot == base) else shown


def learn_date_slot(members: Sequence[SamplePage], clocks: Collection[str]) -> DateSlot:
    shown: defaultdict[str, Values] = defaultdict(list)
    for page in members:
        for each, value in page.outline.dates.items():
            shown[each].append((page, value))
    usual = {
        slot: each for slot, each in shown.items() if slot not in clocks and most(len(each), len(members))
    }
    stated = _stated(members)
    stopped = {rule for rule, values in stated.items() if _is_stopped(values, usual)}
    slot = _by_mentions(usual) or _by_rules(usual, {*clocks, *stopped}, members)
    contradicted = {rule for rule, values in stated.items() if slot and _is_contradicted(values, slot)}
    return DateSlot(
        slot=slot,
        on_all=slot is not None and len(shown[slot]) == len(members),
        false_rules=tuple(sorted(stopped | contradicted)),
    )


def mentioned_date(page: SamplePage) -> str | None:
    time = page.mentions.feed_time
    return time.isoformat() if time else page.mentions.teaser_date


def _by_mentions(slots: dict[str, Values]) -> str | None:
    """The slot that agrees best with the feeds and teasers. The time of an update is often close too."""
    scores = {}
    for slot, values in slots.items():
        fits = [closeness(value, other) for page, value in values if (other := mentioned_date(page))]
        if (agreeing := sum(map(bool, fits))) >= 2 and most(agreeing, len(fits)) and _varies(values):
            scores[slot] = (-sum(fits), -_times_chosen(values), [value for _, value in values], slot)
    return min(scores, key=scores.__getitem__, default=None)


def _by_rules(slots: dict[str, Values], clocks: Collection[str], members: Sequence[SamplePage]) -> str | None:
    """The slot that the pages' own rules mostly choose or, if they often fail, the only one on every page."""
    varying = {slot: values for slot, values in sorted(slots.items()) if _varies(values)}
    nearly_all = int(_NEARLY_ALL * len(members))
    on_all = {slot: values for slot, values in varying.items() if len(values) >= nearly_all}
    dated = sum(bool(page.dates_without(clocks)) for page in members)
    best = max(on_all or varying, key=lambda slot: _times_chosen(varying[slot]), default=None)
    if best is None or (dated and _times_chosen(varying[best]) * 2 > dated):
        return best
    is_alone = len({tuple(value[:10] for _, value in values) for values in on_all.values()}) == 1
    fits = [
        closeness(value, fed.isoformat()) for page, value in varying[best] if (fed := page.mentions.feed_time)
    ]
    return best if is_alone and fits.count(0) * 2 <= len(fits) and dated < nearly_all else None


def _varies(values: Values) -> bool:
    return len({value for _, value in values}) > 1


def _times_chosen(values: Values) -> int:
    return sum(closeness(value, each.value) > 1 for page, value in values for each in page.evidence.dates[:1])


def _stated(members: Sequence[SamplePage]) -> dict[str, Values]:
    stated: defaultdict[str, Values] = defaultdict(list)
    for page in members:
        for each in page.evidence.dates:
            if not each.has(Trait.CONFIGURED):
                stated[each.rule].append((page, each.value))
    return stated


def _is_stopped(values: Values, slots: dict[str, Values]) -> bool:
    """Whether it never changes while other dates do. All stories may be of one day, but not of one minute."""
    if len(values) < SEVERAL or _varies(values):
        return False
    value = values[0][1]
    mentioned = [other for page, _ in values if (other := mentioned_date(page))]
    if mentioned or "T" not in value:
        return sum(not closeness(value, other) for other in mentioned) >= 2
    # A site is built after its stories are written. An event that a story announces is later.
    shown = [[other for _, other in each] for each in slots.values() if _varies(each)]
    return any(
        all(other[:10] <= value[:10] for other in each)
        and sum(not closeness(value, other) for other in each) >= 2
        for each in shown
    ) and not any(all(closeness(value, other) for _, other in each) for each in slots.values())


def _is_contradicted(values: Values, slot: str) -> bool:
    """Whether it mostly differs where the page's visible date and its mentions agree."""
    triples = ((value, page.outline.dates.get(slot), mentioned_date(page)) for page, value in values)
    fits = [
        closeness(value, shown)
        for value, shown, named in triples
        if shown and named and closeness(shown, named)
    ]
    return fits.count(0) >= SEVERAL and fits.count(0) * 2 > len(fits)
