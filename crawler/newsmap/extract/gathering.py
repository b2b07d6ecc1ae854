"""Running every field's rules on one page."""

import hashlib
from datetime import datetime

from newsmap.config.reading import ReadingSettings
from newsmap.extract import directives
from newsmap.extract.evidence import Candidate, Evidence, Verdict
from newsmap.extract.metadata import Metadata
from newsmap.extract.page import Page
from newsmap.extract.tags import optional_tags
from newsmap.extract.text import key, text_of
from newsmap.extract.titles import site_names
from newsmap_pipelines.languages import google_code
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import absolute, path_and_query


def gather(page: Page, settings: ReadingSettings) -> Evidence:
    """Everything that the page says, whatever other pages say."""
    metadata, root = Metadata(page), page.root
    headlines = [Candidate("h1", text_of(each)) for each in root.iter("h1")][:2]
    headlines += [
        *metadata.stated("headline"),
        *metadata.candidates("og:title"),
        Candidate("title", metadata.title),
    ]
    written = metadata.stated("datePublished") + metadata.candidates("article:published_time")
    written += [Candidate("time", each.get("datetime", "")) for each in root.iter("time")][:1]
    dates = []
    for rule, value in written:
        try:
            when = datetime.fromisoformat(value)
        except ValueError:
            continue
        dates.append(Candidate(rule, when.isoformat() if len(value) > 10 else when.date().isoformat()))
    images = metadata.stated("image", "url") + metadata.candidates("og:image")
    images += [Candidate("featured image", each.get("src", "")) for each in root.find_class("wp-post-image")]
    images = [Candidate(rule, url) for rule, value in images if (url := absolute(value, page.base_url))][:3]
    language = google_code(root.get("lang", ""))
    robots = directives.robots_rules(metadata)
    classes = set(root.xpath("string(body/@class)").split())
    verdict = (
        Verdict(None, "it is marked as one") if metadata.article else Verdict(Reason.NO_DATE, "it has a text")
    )
    if root.xpath("//input[@name='post_password']") and "single" in classes:
        verdict = Verdict(Reason.PASSWORD, "it asks for a password")
    elif "page" in classes:
        verdict = Verdict(Reason.NOT_ARTICLE, "it is marked as a static page")
    elif (
        path_and_query(page.url) == "/"
        or classes & {"archive", "blog"}
        or not (metadata.article or root.xpath("//p[not(a)]"))
    ):
        verdict = Verdict(Reason.LISTING, "it is a front")
    text = " ".join(map(text_of, root.xpath("//article//p") or root.iter("p")))
    return Evidence(
        url=page.url,
        canonical=directives.canonical(metadata),
        verdict=verdict,
        title=metadata.title,
        names=tuple(site_names(metadata)),
        headlines=tuple(each for each in headlines if each.value),
        dates=tuple(dates),
        languages=(Candidate("html lang", language),) if language else (),
        images=tuple(images),
        fingerprint=hashlib.blake2b(key(text).encode(), digest_size=8).hexdigest() if text else "",
        garbled=page.encoding,
        noindex=robots.noindex,
        noimageindex=robots.noimageindex,
        tags=optional_tags(metadata, images[0].value if images else None),
        alternates=directives.alternates(metadata),
        warnings=tuple(metadata.warnings),
    )
