"""Running every field's rules on one page."""

import hashlib
import re
from collections.abc import Collection, Iterable

from lxml.html import HtmlElement

from newsmap.config.reading import ReadingSettings
from newsmap.extract import directives, language
from newsmap.extract.dates.bylines import Bylines
from newsmap.extract.dates.rules import modification_date, publication_dates
from newsmap.extract.dates.spelling import DateReader
from newsmap.extract.dates.vocabulary import usual_day_first
from newsmap.extract.evidence import Candidate, Evidence
from newsmap.extract.headline import Headlines
from newsmap.extract.image import images
from newsmap.extract.layout import Layout
from newsmap.extract.lines import Flow
from newsmap.extract.metadata import Metadata
from newsmap.extract.page import Page
from newsmap.extract.selectors import Selectors
from newsmap.extract.signs import Signs
from newsmap.extract.tags import optional_tags
from newsmap.extract.teasers import Teasers
from newsmap.extract.text import key
from newsmap.extract.titles import name_keys, site_names
from newsmap.extract.verdict import verdict

_SHORT_TEXT = 300
_UTF8_AS_LATIN = re.compile("[ÃÐ][\x80-\xbf€‚„…†‡ŒŸœž–—]|â€")


def gather(page: Page, settings: ReadingSettings) -> Evidence:
    """Everything that the page says, whatever other pages say."""
    metadata, flow = Metadata(page), Flow(page.root)
    names = site_names(metadata)
    keys = name_keys(page.url, [settings.name, *(each.value for each in names)])
    story, may_be_masthead = _story(metadata, flow, settings, keys)
    otherwise = None
    if may_be_masthead:
        otherwise, _ = _story(metadata, flow, settings, {*keys, key(story.headlines[0].value)})
    robots = directives.robots_rules(metadata)
    deadlines = map(DateReader(page.fetched_at).value, robots.unavailable_after)
    return story.model_copy(
        update={
            "url": page.url,
            "otherwise": otherwise,
            "canonical": directives.canonical(metadata),
            "title": metadata.title[:300],
            "names": tuple(names),
            "logos": metadata.logos,
            "noindex": robots.noindex,
            "noimageindex": robots.noimageindex,
            "unavailable_after": min(filter(None, deadlines), default=None),
            "alternates": directives.alternates(metadata),
            "warnings": tuple(metadata.warnings),
        }
    )


def _story(
    metadata: Metadata, flow: Flow, settings: ReadingSettings, names: Collection[str]
) -> tuple[Evidence, bool]:
    """All that depends on where the headline is, and whether that heading may yet be the site's name."""
    page = metadata.page
    selectors, search = Selectors(page, settings), Headlines(metadata, flow, names)
    selected = selectors.headline()
    shown, heading = selected or search.displayed() or (None, None)
    headlines = _distinct([shown, *search.declared], 4)
    layout = Layout(flow, heading)
    teasers = Teasers(layout, page)

    declared = language.declarations(metadata)
    languages = _distinct(selectors.language() or language.languages(declared, layout.text), 3)
    spoken = tuple(each.value for each in languages) or ((settings.language,) if settings.language else ())
    region = language.region(declared, spoken[0]) if spoken else ""

    reader = DateReader(page.fetched_at, spoken, region, settings.date_format, settings.timezone)
    bylines = Bylines(teasers, reader)
    dates = _distinct(selectors.published(reader) or publication_dates(metadata, bylines), 5)
    is_ambiguous = any("|" in each.value for each in dates)
    pictures = _distinct([*selectors.image(), *images(metadata, teasers)], 3)
    return Evidence(
        verdict=verdict(Signs(metadata, bylines, headlines, dates)),
        headlines=headlines,
        dates=dates,
        modified=modification_date(metadata, reader),
        day_first=next(iter(reader.orders)) if len(reader.orders) == 1 else None,
        locale_day_first=usual_day_first(spoken[0], region) if is_ambiguous and spoken else None,
        languages=languages,
        images=pictures,
        fingerprint=_fingerprint(headlines, layout.text, dates),
        garbled=page.encoding if headlines and _is_garbled(headlines[0].value, page.encoding) else "",
        tags=optional_tags(metadata, pictures[0].value if pictures else None),
    ), bool(shown and not selected and not search.is_described and _is_high_up(flow, heading))


def _is_high_up(flow: Flow, heading: HtmlElement | None) -> bool:
    if heading is None or next(heading.iterancestors("article"), None) is not None:
        return False
    return sum(not line.is_link for line in flow.lines[: flow.span(heading).start]) <= 6


def _is_garbled(headline: str, encoding: str) -> bool:
    return "\ufffd" in headline or (encoding == "cp1252" and bool(_UTF8_AS_LATIN.search(headline)))


def _distinct(candidates: Iterable[Candidate | None], limit: int) -> tuple[Candidate, ...]:
    first: dict[str, Candidate] = {}
    for each in filter(None, candidates):
        first.setdefault(each.value, each)
    return tuple(first.values())[:limit]


def _fingerprint(headlines: tuple[Candidate, ...], text: str, dates: tuple[Candidate, ...]) -> str:
    """Paywalls show the same few lines for many stories. So the headline counts, and with them the date."""
    if not text:
        return ""
    marks = [each.value for each in (*headlines[:1], *(dates[:1] if len(text) < _SHORT_TEXT else ()))]
    return hashlib.blake2b("\n".join([*marks, text]).encode(errors="replace"), digest_size=8).hexdigest()
