"""Whether a page is a single article. The first rule with an answer decides."""

import re
from itertools import islice

from newsmap.extract.evidence import Verdict
from newsmap.extract.text import word_set
from newsmap.extract.verdict import phrases
from newsmap.extract.verdict.signs import Signs
from newsmap_pipelines.reasons import Reason

_HOME = re.compile(r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?", re.I)
_LISTING_PATH = re.compile(
    r"""/(?:tags?|topics?|them(?:a|en)|schlagwort|authors?|autor(?:en)?|auteur|category|categories|kategorie|categor[ií]a
    |etiqueta|rubrique|sections?|hub|collections|search|archives?)(?:/[^/\d-]*(?:-[^/\d-]+){0,2})?(?:/page/\d+)?/?$
    |/(?:19|20)\d\d(?:/\d\d?){0,2}/?$""",
    re.I | re.X,
)
# The classes that WordPress, Drupal, Joomla and Ghost put on <body>.
_LISTING_CLASSES = word_set(
    """archive search-results page-taxonomy path-taxonomy path-frontpage view-category view-featured
    tag-template author-template home-template"""
)
_STATIC_CLASSES = word_set(
    "page-template-default attachment single-product node-type-page page-node-type-page node--type-page"
)
_LISTING_TYPES = ("collectionpage", "searchresultspage", "profilepage")
_STATIC_TYPES = ("aboutpage", "contactpage", "checkoutpage", "product", "jobposting", "service")


def verdict(signs: Signs) -> Verdict:
    rules = (
        _challenge,
        _missing,
        _password,
        _home,
        _cms_class,
        _static_name,
        _news_markup,
        _other_markup,
        _listing_address,
        _teasers,
        _static_address,
        _article_markup,
    )
    return next(filter(None, (rule(signs) for rule in rules)), None) or _text(signs)


def _challenge(signs: Signs) -> Verdict | None:
    if (
        not signs.markup
        and signs.prose < 1000
        and signs.is_called(phrases.CHALLENGE)
        and not signs.shows_date
    ):
        return Verdict(Reason.BLOCKED, "it is a bot challenge")
    return None


def _missing(signs: Signs) -> Verdict | None:
    if "error404" in signs.classes or (signs.prose < 600 and signs.is_called(phrases.MISSING)):
        return Verdict(Reason.SOFT_404, "it says that the page does not exist")
    return None


def _password(signs: Signs) -> Verdict | None:
    """A paywall's login form is another matter: the story above it is meant to be listed."""
    fields = [each for each in signs.layout.frame.iter("input") if each.get("type", "").lower() == "password"]
    if not fields or signs.classes & {"archive", "blog", "home", "search"} or _HOME.fullmatch(signs.path):
        return None
    is_locked = any(each.get("name") == "post_password" and not signs.teasers.hold(each) for each in fields)
    is_bare = not (signs.markup or signs.kind == "article") and signs.prose < 200 and not signs.teasers.titles
    if is_locked or (is_bare and any(not signs.layout.place(each).aside for each in fields)):
        return Verdict(Reason.PASSWORD, "it asks for a password")
    return None


def _home(signs: Signs) -> Verdict | None:
    if signs.path == "/" or (_HOME.fullmatch(signs.path) and not (signs.is_news or signs.opens_as_story)):
        return Verdict(Reason.LISTING, "it is the home page")
    return None


def _cms_class(signs: Signs) -> Verdict | None:
    classes = signs.classes
    if "single-post" in classes:
        return Verdict(None, "its CMS marks it as a post")
    if not signs.is_news and (
        classes & _LISTING_CLASSES or ("blog" in classes and classes & {"home", "paged", "hfeed"})
    ):
        return Verdict(Reason.LISTING, "its CMS marks it as a listing")
    if classes & _STATIC_CLASSES or (
        "page" in classes and any(each.startswith("page-id-") for each in classes)
    ):
        reason = Reason.LISTING if len(signs.teasers.titles) >= 3 else Reason.NOT_ARTICLE
        return Verdict(reason, "its CMS marks it as a static page")
    return None


def _static_name(signs: Signs) -> Verdict | None:
    slug = re.sub(r"\.\w+$", "", signs.path.rstrip("/")).rpartition("/")[2].replace("-", " ")
    is_addressed_so = phrases.STATIC_PAGE.fullmatch(slug) and not signs.has_story_address
    if is_addressed_so or (
        not signs.is_news
        and signs.is_called(phrases.STATIC_PAGE)
        and not (signs.has_story_address and signs.shows_date)
    ):
        return Verdict(Reason.NOT_ARTICLE, "it has the name of a static page")
    return None


def _news_markup(signs: Signs) -> Verdict | None:
    """Fronts carry such markup too, for their top story. They do not show its headline as their own."""
    if not signs.is_news or (_LISTING_PATH.search(signs.path) and len(signs.teasers.titles) >= 3):
        return None
    if signs.layout.heading is not None or len(signs.teasers.titles) < 2 or signs.opening > 300:
        return Verdict(None, "schema.org data marks it as a news article")
    return None


def _other_markup(signs: Signs) -> Verdict | None:
    if signs.markup:
        return None
    if signs.metadata.of_type(*_LISTING_TYPES):
        return Verdict(Reason.LISTING, "schema.org data marks it as a collection")
    if signs.kind.startswith("product") or (
        signs.kind != "article" and signs.metadata.of_type(*_STATIC_TYPES)
    ):
        return Verdict(Reason.NOT_ARTICLE, "its metadata marks it as a product or service page")
    return None


def _listing_address(signs: Signs) -> Verdict | None:
    if _LISTING_PATH.search(signs.path) and not (
        signs.shows_date and (signs.opens_as_story or not signs.teasers.titles)
    ):
        return Verdict(Reason.LISTING, "it has the address of a listing")
    return None


def _teasers(signs: Signs) -> Verdict | None:
    is_declared = signs.markup or signs.metadata.value("article:published_time")
    if is_declared and signs.has_story_address and signs.has_headline and (signs.markup or signs.prose > 600):
        return None
    if signs.teasers.have_all_dates:
        return Verdict(Reason.LISTING, "each of its dates belongs to a summary of another page")
    count, prose = len(signs.teasers.titles), sum(signs.teasers.own_prose.values())
    if count < (2 if signs.dates or prose else 1) or signs.opens_as_story:
        return None
    if is_declared and signs.has_story_address and signs.layout.heading is not None and signs.opening:
        return None
    has_intro = any(at < signs.teasers.titles[0] for at in signs.teasers.own_prose)
    if not (is_declared or signs.dates or has_intro):
        return Verdict(Reason.LISTING, "all of its text stands under the titles of other pages")
    if prose < min(1500, 120 * count) or (count > 2 and signs.opening < 300 and not signs.has_headline):
        return Verdict(Reason.LISTING, "it is mostly teasers of other pages")
    return None


def _static_address(signs: Signs) -> Verdict | None:
    """SEO plugins date every page and call it an article. A story's address or its byline tells it apart."""
    if signs.has_story_address or not signs.dates or signs.dates[0].rule == "published_selector":
        return None
    if signs.kind == "website" and not (
        signs.shows_date and (signs.markup or signs.path.strip("/").count("/"))
    ):
        return Verdict(Reason.NOT_ARTICLE, "it calls itself a website and has no story's address")
    if not signs.markup and signs.metadata.of_type("webpage", "product") and not signs.shows_date:
        return Verdict(Reason.NOT_ARTICLE, "it shows no date and has no story's address")
    return None


def _article_markup(signs: Signs) -> Verdict | None:
    return Verdict(None, "schema.org data marks it as an article") if signs.markup else None


def _text(signs: Signs) -> Verdict:
    if signs.prose:
        return Verdict(Reason.NO_DATE, "it has a text of its own")
    if signs.dates and (
        signs.kind == "article"
        or signs.layout.heading is not None
        or signs.metadata.value("article:published_time")
    ):
        return Verdict(Reason.NO_DATE, "it has a headline")
    has_links = len(list(islice(signs.layout.flow.body.iter("a"), 3))) == 3
    return Verdict(Reason.LISTING if has_links else Reason.NOT_ARTICLE, "it has no running text")
