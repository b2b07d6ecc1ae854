"""Whether a page is a single article. The first rule with a result decides."""

import re
from itertools import islice

from newsmap.extract.locales import words
from newsmap.extract.page_type.features import PageFeatures
from newsmap.extract.structure.layout import STORY_WEIGHT
from newsmap.extract.structure.teasers import LIST_ITEMS
from newsmap.extract.text import word_set
from newsmap.site_model.evidence import PageType, Trait
from newsmap_pipelines.reasons import Reason

_HOME = re.compile(r"/(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?", re.I)
_ROOT = re.compile(r"/(?:(?:index|default)\.\w+)?", re.I)
_LISTING_PATH = words(
    r"/(?:{tag_pages}|{section_pages})(?:/[^/\d-]*(?:-[^/\d-]+){0,2})?(?:/page/\d+)?/?$"
    r"|/(?:19|20)\d\d(?:/\d\d?){0,2}/?$"
)
_CHALLENGE = words("{bot_challenge}")
_MISSING = words(r"(?:(?:{error}|http|404|410)\W+){0,4}(?:404|{not_found})(?:\W+(?:404|{error})){0,2}")
_STATIC_PAGE = words("{static_pages}")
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

# Weights of a page's own text.
_CHALLENGE_TEXT = 1000  # A bot challenge explains itself in less.
_LOGIN_TEXT = 200  # So does a login page.
_INTRODUCTION = 300  # A listing has no more above its teasers.
_TEXT_PER_TEASER = 120  # A story has at least this much for each teaser beside it.
_LONG_STORY = 1500  # A story of this much may have any number of teasers.


def page_type(page: PageFeatures) -> PageType:
    rules = (
        _challenge,
        _missing,
        _password,
        _home,
        _cms_class,
        _static_name,
        _news_markup,
        _other_markup,
        _listing_url,
        _teasers,
        _static_url,
        _article_markup,
    )
    return next(filter(None, (rule(page) for rule in rules)), None) or _text(page)


def _challenge(page: PageFeatures) -> PageType | None:
    is_bare = not page.markup and page.prose < _CHALLENGE_TEXT
    if is_bare and page.is_titled(_CHALLENGE()) and not page.shows_date:
        return PageType(Reason.BLOCKED, "it is a bot challenge", is_certain=True)
    return None


def _missing(page: PageFeatures) -> PageType | None:
    is_marked, is_story = "error404" in page.classes, page.is_news and page.dates and page.has_headline
    if is_marked or (not is_story and page.prose < STORY_WEIGHT and page.is_titled(_MISSING())):
        return PageType(Reason.SOFT_404, "it says that the page does not exist", is_certain=is_marked)
    return None


def _password(page: PageFeatures) -> PageType | None:
    """A paywall's login form is another matter: the story above it is meant to be listed."""
    inputs = page.layout.story_box.iter("input")
    fields = [each for each in inputs if each.get("type", "").lower() == "password"]
    if not fields or page.classes & {"archive", "blog", "home", "search"} or _HOME.fullmatch(page.path):
        return None
    is_locked = any(each.get("name") == "post_password" and not page.teasers.contain(each) for each in fields)
    is_declared = page.markup or page.og_type == "article"
    is_bare = not is_declared and page.prose < _LOGIN_TEXT and not page.teasers.titles
    if is_locked or (is_bare and any(not page.layout.place(each).is_boilerplate for each in fields)):
        return PageType(Reason.PASSWORD, "it asks for a password", is_certain=True)
    return None


def _home(page: PageFeatures) -> PageType | None:
    if _ROOT.fullmatch(page.path) or (
        _HOME.fullmatch(page.path) and not (page.is_news or page.opens_as_story)
    ):
        return PageType(Reason.LISTING, "it is the home page", is_certain=True)
    return None


def _cms_class(page: PageFeatures) -> PageType | None:
    classes = page.classes
    if "single-post" in classes:
        return PageType(None, "its CMS marks it as a post", is_certain=True)
    is_blog_index = "blog" in classes and classes & {"home", "paged", "hfeed"}
    if not page.is_news and (is_blog_index or classes & _LISTING_CLASSES):
        return PageType(Reason.LISTING, "its CMS marks it as a listing", is_certain=True)
    has_page_id = "page" in classes and any(each.startswith("page-id-") for each in classes)
    if has_page_id or classes & _STATIC_CLASSES:
        reason = Reason.LISTING if len(page.teasers.titles) >= LIST_ITEMS else Reason.NOT_ARTICLE
        return PageType(reason, "its CMS marks it as a static page", is_certain=True)
    return None


def _static_name(page: PageFeatures) -> PageType | None:
    slug = re.sub(r"\.\w+$", "", page.path.rstrip("/")).rpartition("/")[2].replace("-", " ")
    is_in_url = _STATIC_PAGE().fullmatch(slug) and not page.has_story_url
    is_in_title = not page.is_news and page.is_titled(_STATIC_PAGE())
    if is_in_url or (is_in_title and not (page.has_story_url and page.shows_date)):
        return PageType(Reason.NOT_ARTICLE, "it has the name of a static page")
    return None


def _news_markup(page: PageFeatures) -> PageType | None:
    """Section pages carry such markup for their top story, but do not show its headline as their own."""
    if not page.is_news or (_LISTING_PATH().search(page.path) and len(page.teasers.titles) >= LIST_ITEMS):
        return None
    if page.layout.heading is not None or len(page.teasers.titles) < 2 or page.opening > _INTRODUCTION:
        return PageType(None, "schema.org data marks it as a news article", is_certain=True)
    return None


def _other_markup(page: PageFeatures) -> PageType | None:
    if page.markup:
        return None
    if page.metadata.of_type(*_LISTING_TYPES):
        return PageType(Reason.LISTING, "schema.org data marks it as a collection")
    has_static_type = page.og_type != "article" and page.metadata.of_type(*_STATIC_TYPES)
    if has_static_type or page.og_type.startswith("product"):
        return PageType(Reason.NOT_ARTICLE, "its metadata marks it as a product or service page")
    return None


def _listing_url(page: PageFeatures) -> PageType | None:
    is_in_url = _LISTING_PATH().search(page.path)
    if is_in_url and not (page.shows_date and (page.opens_as_story or not page.teasers.titles)):
        return PageType(Reason.LISTING, "it has the URL of a listing")
    return None


def _teasers(page: PageFeatures) -> PageType | None:
    is_declared = page.markup or page.metadata.value("article:published_time")
    is_story = is_declared and page.has_story_url
    if is_story and page.has_headline and (page.markup or page.prose > STORY_WEIGHT):
        return None
    if page.teasers.have_all_dates:
        return PageType(Reason.LISTING, "each of its dates belongs to a summary of another page")
    count, prose = len(page.teasers.titles), sum(page.teasers.own_prose.values())
    if count < (2 if page.dates or prose else 1) or page.opens_as_story:
        return None
    if is_story and page.layout.heading is not None and page.opening:
        return None
    has_intro = any(at < page.teasers.titles[0] for at in page.teasers.own_prose)
    if not (is_declared or page.dates or has_intro):
        return PageType(Reason.LISTING, "all of its text stands under the titles of other pages")
    opens_as_list = count >= LIST_ITEMS and page.opening < _INTRODUCTION and not page.has_headline
    if opens_as_list or prose < min(_LONG_STORY, _TEXT_PER_TEASER * count):
        return PageType(Reason.LISTING, "it is mostly teasers of other pages")
    return None


def _static_url(page: PageFeatures) -> PageType | None:
    """SEO plugins date every page and call it an article. A story's URL or its byline tells it apart."""
    if page.has_story_url or not page.dates or page.dates[0].has(Trait.CONFIGURED):
        return None
    is_in_folder = "/" in page.path.strip("/")
    if page.og_type == "website" and not (page.shows_date and (page.markup or is_in_folder)):
        return PageType(Reason.NOT_ARTICLE, "it calls itself a website and has no story's URL")
    if not page.markup and page.metadata.of_type("webpage", "product") and not page.shows_date:
        return PageType(Reason.NOT_ARTICLE, "it shows no date and has no story's URL")
    return None


def _article_markup(page: PageFeatures) -> PageType | None:
    return PageType(None, "schema.org data marks it as an article") if page.markup else None


def _text(page: PageFeatures) -> PageType:
    if page.prose:
        return PageType(Reason.NO_DATE, "it has a text of its own")
    is_declared = page.og_type == "article" or page.metadata.value("article:published_time")
    if page.dates and (is_declared or page.layout.heading is not None):
        return PageType(Reason.NO_DATE, "it has a headline")
    has_links = len(list(islice(page.layout.doc.body.iter("a"), LIST_ITEMS))) == LIST_ITEMS
    return PageType(Reason.LISTING if has_links else Reason.NOT_ARTICLE, "it has no running text")
