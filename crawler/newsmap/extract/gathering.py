"""Running every field's rules on one page."""

import hashlib
import re

from newsmap.config.reading import ReadingSettings
from newsmap.extract import directives, selectors
from newsmap.extract.dates.context import DateContext
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.dates.rules import is_timed, modification_date, publication_dates
from newsmap.extract.dates.vocabulary import usual_day_first
from newsmap.extract.headline.headings import Heading, Headings, site_names
from newsmap.extract.headline.rules import displayed_headline
from newsmap.extract.image.rules import images
from newsmap.extract.language.rules import declarations, languages, region
from newsmap.extract.locales import words
from newsmap.extract.metadata import Metadata
from newsmap.extract.outline import Outliner
from newsmap.extract.page import Page
from newsmap.extract.page_type.features import PageFeatures
from newsmap.extract.page_type.rules import page_type
from newsmap.extract.sections import is_sponsored, sections
from newsmap.extract.structure.layout import Layout
from newsmap.extract.structure.lines import Document
from newsmap.extract.structure.teasers import Teasers
from newsmap.extract.tags import optional_tags
from newsmap.extract.text import MAX_CANDIDATES, MAX_LINE
from newsmap.site_model.evidence import Candidate, Evidence, Trait, distinct
from newsmap.site_model.titles import name_keys
from newsmap_pipelines.reasons import Reason

_ACCESS = words("{access}")
_SHORT_TEXT = 300  # A paywall may show no more than this, and the same for many stories.
_UTF8_AS_LATIN = re.compile("[ÃÐ][\x80-\xbf€‚„…†‡ŒŸœž–—]|â€")


def gather(page: Page, settings: ReadingSettings) -> Evidence:
    """Everything that the page says, whatever other pages say."""
    metadata, doc = Metadata(page), Document(page.root)
    names = site_names(metadata)
    headings = Headings(metadata, doc, name_keys(page.url, [settings.name, *(each.value for each in names)]))
    shown, heading = selectors.headline(page, settings.headline_selector) or displayed_headline(headings)
    headlines = distinct([shown, *headings.declared], MAX_CANDIDATES)
    layout = Layout(doc, heading)
    teasers = Teasers(layout, page)

    declared = declarations(metadata)
    sample = max(layout.text, metadata.value("og:description", "description"), key=len)
    selected = selectors.language(page, settings.language_selector)
    codes = distinct(selected or languages(declared, sample), MAX_CANDIDATES)
    spoken = tuple(each.value for each in codes) or ((settings.language,) if settings.language else ())
    country = region(declared, spoken[0]) if spoken else ""

    parser = DateParser(page.fetched_at, spoken, country, settings.date_format, settings.timezone)
    context = DateContext(teasers, parser)
    selected = selectors.published(page, settings.published_selector, parser)
    dates = distinct(selected or publication_dates(metadata, context), MAX_CANDIDATES)
    selected = selectors.image(page, settings.image_selector)
    pictures = distinct(selected + images(metadata, teasers), MAX_CANDIDATES)
    kind = page_type(PageFeatures(metadata, context, headlines, dates))
    orders = set(parser.orders)

    is_list = kind.reason is Reason.LISTING
    outliner = Outliner(headings, context, is_list=is_list, is_timed=is_timed(dates, parser))
    outline = outliner.outline(
        Heading(heading, shown.value) if shown and heading is not None else None,
        with_images=not any(each.has(Trait.OWN_IMAGE) for each in pictures),
    )
    orders = orders or parser.orders
    robots, web_rules = (directives.robots_rules(metadata, is_news=each) for each in (True, False))
    is_ambiguous = any("|" in each for each in (*(each.value for each in dates), *outline.dates.values()))
    return Evidence(
        url=page.url,
        fetched_at=page.fetched_at,
        canonical=directives.canonical(metadata),
        page_type=kind,
        title=metadata.title[:MAX_LINE],
        names=tuple(names),
        headlines=headlines,
        dates=dates,
        modified=modification_date(metadata, parser),
        day_first=next(iter(orders)) if len(orders) == 1 else None,
        locale_day_first=usual_day_first(spoken[0], country)
        if (is_ambiguous or not dates) and spoken
        else None,
        languages=codes,
        images=pictures,
        logos=metadata.logos,
        fingerprint=_fingerprint(headlines, layout.text, dates),
        text_length=layout.text_length,
        garbled=page.encoding if headlines and _is_garbled(headlines[0].value, page.encoding) else "",
        noindex=robots.noindex,
        noimageindex=robots.noimageindex,
        unavailable_after=robots.unavailable_after,
        web_rules=web_rules._asdict() if web_rules != robots else None,
        tags=optional_tags(metadata, pictures[0].value if pictures else None),
        alternates=directives.alternates(metadata),
        sections=() if is_list else sections(metadata, teasers),
        is_sponsored=is_sponsored(metadata),
        speaks_of_access=bool(shown and _ACCESS().search(shown.value)),
        warnings=tuple(metadata.warnings[:MAX_CANDIDATES]),
        outline=outline,
        teasers=outliner.teasers(),
    )


def _is_garbled(headline: str, encoding: str) -> bool:
    return "\ufffd" in headline or (encoding == "cp1252" and bool(_UTF8_AS_LATIN.search(headline)))


def _fingerprint(headlines: tuple[Candidate, ...], text: str, dates: tuple[Candidate, ...]) -> str:
    """A digest of the headline and the text, and of the date too if the text is short."""
    if not text:
        return ""
    marks = [each.value for each in (*headlines[:1], *(dates[:1] if len(text) < _SHORT_TEXT else ()))]
    return hashlib.blake2b("\n".join([*marks, text]).encode(errors="replace"), digest_size=8).hexdigest()
