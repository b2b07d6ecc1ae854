"""The decision on a page, from its evidence, the settings and what is known of its site."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime

from newsmap.config.reading import ReadingSettings
from newsmap.extract.dates.choice import Published, choose, instant_of, relabelled
from newsmap.site_model.evidence import Candidate, Evidence, PageType, Trait
from newsmap.site_model.mentions import NO_MENTIONS, Mentions
from newsmap.site_model.profile import SiteProfile
from newsmap.site_model.sample import SamplePage
from newsmap.site_model.titles import key, name_keys, without_names
from newsmap_pipelines.clock import instant
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import first_match

_FIELDS = ("headline", "published", "language", "image")
_IMAGE_TAGS = ("caption", "title", "geo_location", "license")


@dataclass(slots=True, kw_only=True)
class Reading(Article):
    """The item for a page, and how it came about. `reason` says why the page cannot be in a news sitemap."""

    article: bool = False
    """Whether the page is a single article, whatever its age or robots rules."""
    sections: tuple[str, ...] = ()
    """Its own sections, categories and tags."""
    possible_dates: tuple[date, ...] = ()
    """What the date may mean, when the order of day and month is unknown."""
    zone_missing: bool = False
    """Whether a time was cut to its date for want of a time zone."""
    unavailable_after: datetime | None = None
    candidates: dict[str, tuple[Candidate, ...]] = field(default_factory=dict)
    """All that the page offered for each field, under the rules' labels."""
    warnings: tuple[str, ...] = ()

    def noindex_at(self, now: datetime) -> str:
        """What forbids indexing at that time: a noindex, or an `unavailable_after` that has passed."""
        if not self.noindex and self.unavailable_after and self.unavailable_after <= now:
            return f"unavailable_after {self.unavailable_after.isoformat()}"
        return self.noindex


def settle(
    evidence: Evidence, settings: ReadingSettings, site: SiteProfile, mentions: Mentions | None = None
) -> Reading:
    mentions = mentions or site.mentions.get(evidence.url, NO_MENTIONS)
    edition = site.edition_of(evidence)
    known = [settings.name, edition, site.name, *site.affixes, *(each.value for each in evidence.names)]
    names = name_keys(evidence.url, known)
    page = SamplePage(evidence, mentions)
    evidence = site.model.revise(page)
    zone = settings.timezone or site.timezone
    orders = (evidence.day_first, site.day_first, evidence.locale_day_first)
    day_first = next((each for each in orders if each is not None), None)
    feed_time = relabelled(site.model.feed_time(page), evidence.dates, settings.timezone)
    published = choose(evidence.dates, zone, day_first, feed_time)
    headline = _headline(evidence, names)
    language = _language(evidence, settings, site)
    image = _image(evidence, site)
    page_type = _page_type(evidence, settings, published)
    sections = tuple(dict.fromkeys((*evidence.sections, *mentions.feed_sections)))
    exclusion = _exclusion(evidence, headline, published) or _by_section(evidence, sections, settings)
    reason, detail, _ = page_type if page_type.reason else exclusion or page_type
    modified = instant_of(evidence.modified, zone)
    if modified and published.when and modified < instant(published.when, zone):
        modified = None
    chosen = {"url": evidence.canonical, "headline": headline, "language": language, "image": image}
    sources = {name: each.label for name, each in chosen.items() if each} | {"article": page_type.detail}
    if name := next((each for each in sections if key(each) in map(key, settings.include_sections)), None):
        sources["article"] += f", and it is in {name}"
    canonical = evidence.canonical.value if evidence.canonical else None
    is_first_image = image in evidence.images[:1]
    offered = (evidence.headlines, evidence.dates, evidence.languages, evidence.images)
    return Reading(
        url=evidence.url,
        canonical=canonical if canonical != evidence.url else None,
        article=page_type.reason is None,
        reason=reason,
        detail=detail,
        headline=headline.value if headline else None,
        name=None if settings.name else edition,
        sections=sections,
        published=published.when,
        counts_from=instant(published.when, zone) if published.when else None,
        possible_dates=published.possible,
        zone_missing=published.zone_missing,
        modified=modified,
        unavailable_after=instant_of(evidence.unavailable_after, zone, whole_days=True),
        language=language.value if language else None,
        image=image.value if image else None,
        fingerprint=evidence.fingerprint,
        tags={tag: text for tag, text in evidence.tags.items() if is_first_image or tag not in _IMAGE_TAGS},
        alternates=evidence.alternates,
        noindex=evidence.noindex,
        sources=sources | ({"published": published.label} if published.when else {}),
        candidates=dict(zip(_FIELDS, map(_labelled, offered), strict=True)),
        warnings=evidence.warnings,
    )


def _labelled(found: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    return tuple(Candidate(each.label, each.value) for each in found)


def _headline(evidence: Evidence, names: Collection[str]) -> Candidate | None:
    """The first candidate that is not the site's name. Only those that readers do not see are trimmed."""
    for each in evidence.headlines:
        if each.has(Trait.CONFIGURED) or key(each.value) not in names:
            text = each.value if each.has(Trait.DISPLAYED) else without_names(each.value, names)
            return Candidate(each.rule, text)
    return None


def _language(evidence: Evidence, settings: ReadingSettings, site: SiteProfile) -> Candidate | None:
    fallbacks = (("language setting", settings.language), ("the site's usual language", site.language))
    found = [*evidence.languages, *(Candidate(rule, code) for rule, code in fallbacks if code)]
    return found[0] if found else None


def _image(evidence: Evidence, site: SiteProfile) -> Candidate | None:
    shared = site.default_images
    own = (each for each in evidence.images if each.has(Trait.OWN_IMAGE) or each.value not in shared)
    return None if evidence.noimageindex else next(own, None)


def _page_type(evidence: Evidence, settings: ReadingSettings, published: Published) -> PageType:
    reason, detail, _ = evidence.page_type
    if reason in (Reason.BLOCKED, Reason.SOFT_404, Reason.PASSWORD):
        return evidence.page_type
    if pattern := first_match(settings.not_articles, evidence.url):
        # A listing stays one, so that its links are still followed.
        reason = reason if reason is Reason.LISTING else Reason.NOT_ARTICLE
        return PageType(reason, f"it matches {pattern} in not_articles")
    if pattern := first_match(settings.articles, evidence.url):
        return PageType(None, f"it matches {pattern} in articles")
    if reason is Reason.NO_DATE:
        dated = published.when or published.possible
        return PageType(None, f"{detail} and a date") if dated else PageType(reason, f"{detail}, but no date")
    return evidence.page_type


def _by_section(evidence: Evidence, sections: tuple[str, ...], settings: ReadingSettings) -> PageType | None:
    excluded, included = (
        set(map(key, each)) for each in (settings.exclude_sections, settings.include_sections)
    )
    if name := next((each for each in sections if key(each) in excluded), None):
        return PageType(Reason.EXCLUDED_SECTION, f"it is in {name}")
    if included and included.isdisjoint(map(key, sections)):
        return PageType(Reason.OTHER_SECTION, f"it is in {', '.join(sections) or 'no section'}")
    if evidence.is_sponsored and not first_match(settings.articles, evidence.url):
        return PageType(Reason.SPONSORED, "it is an AdvertiserContentArticle")
    return None


def _exclusion(evidence: Evidence, headline: Candidate | None, published: Published) -> PageType | None:
    """What keeps an article out of a sitemap."""
    if evidence.noindex:
        return PageType(Reason.NOINDEX, evidence.noindex)
    if headline and (evidence.garbled or "\ufffd" in headline.value):
        encoding = evidence.garbled or "valid"
        return PageType(Reason.BAD_ENCODING, f"its headline is not {encoding} text; set `encoding`")
    if headline is None:
        return PageType(Reason.NO_HEADLINE, "it has no heading or title but the site's name")
    if published.possible:
        days = " or ".join(map(str, published.possible))
        return PageType(Reason.NO_DATE, f"its date may be {days}; set `date_format`")
    if published.when is None:
        return PageType(Reason.NO_DATE, "neither its metadata nor a byline or its URL gives a date")
    return None
