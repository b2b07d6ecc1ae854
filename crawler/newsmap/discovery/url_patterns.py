"""What a URL says about its page. These are hints for where to look first."""

import re
from calendar import monthrange
from collections import Counter
from contextlib import suppress
from datetime import date
from functools import lru_cache
from urllib.parse import unquote

from newsmap.evidence.page import Evidence
from newsmap.evidence.urls import NUMBER, SLUG, first_folder
from newsmap.extract.locales import words
from newsmap_pipelines.urls import path_and_query

_ASSET = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|css|js|json|woff2?|ttf|pdf|docx?|xlsx?|pptx?|od[ts]|rtf"
    r"|csv|epub|zip|rar|7z|tar|exe|dmg|apk|mp[34]|m4[av]|mov|avi|wmv|flv|swf|webm|og[gv]|wav|ics|vcf|xsl|md|rst|txt)$",
    re.I,
)
_JSON_FEED = re.compile(r"(?:feed.*|/index)\.json$", re.I)
_ACTION = re.compile(
    r"/(?:(?:wp-)?log-?(?:in|out)|sign-?(?:in|up|out)|register|cart|checkout|xmlrpc|trackback)(?:\.\w+|/)?(?:\?|$)"
    r"|/(?:wp-admin|wp-json|cdn-cgi|comments/feed)(?:/|$)"
    r"|[?&](?:replytocom|add-to-cart|feed=comments-\w+|(?:action|do)=(?:log|edit|delete|vote|reply)\w*)\b",
    re.I,
)
_INDEX = words(r"/{tag_pages}(?:\.\w+|/[^/?]*)?/?(?:\?|$)|[?&](?:{tag_pages}|q)=")
_DAY = re.compile(r"(?<![\da-z])((?:19|20)\d\d)([/_-]?)(\d\d)\2(\d\d)(?![\da-z])", re.I)
_MONTH = re.compile(r"[/=_-]((?:19|20)\d\d)[/_-](\d\d?)(?=[/.&]|$)")
_CALENDAR = re.compile(r"[/=]((?:19|20)\d\d)[/-](\d\d?)(?:[/-](\d\d?))?/?$")
_YEAR_OR_MONTH = re.compile(r"/(?:\d\d?[/-])?(?:19|20)\d\d(?:/[a-z]{3})?/?$", re.I)
_MAX_SEGMENTS, _MAX_PARAMETERS = 14, 10


def is_asset(url: str) -> bool:
    path = path_and_query(url).partition("?")[0]
    return bool(_ASSET.search(path)) and not _JSON_FEED.search(path)


def may_be_source(url: str) -> bool:
    """Whether it looks like a feed's or a sitemap's."""
    return is_feed(url) or bool(re.search(r"sitemap|\.xml", path_and_query(url), re.I))


def is_feed(url: str) -> bool:
    return bool(re.search(r"[/?&=.](?:feeds?|rss2?|atom)(?:[/?&=.]|$)", path_and_query(url), re.I))


def is_action(url: str) -> bool:
    """Whether requesting it would log in, reply or buy, or serves programs and not readers."""
    return bool(_ACTION.search(path_and_query(url)))


def is_index(url: str) -> bool:
    """Whether it looks like a tag, author or search page, which repeats what the sections list."""
    return bool(_INDEX().search(path_and_query(url)))


def has_url_of_a_list(page: Evidence) -> bool:
    kinds = ("url_of_a_section", "url_of_a_calendar", "url_of_a_later_page")
    return is_index(page.url) or any(map(page.has, kinds))


def is_alias(url: str) -> bool:
    """Whether it is a bare word, such as `/latest`, which names a slot on the site rather than a story."""
    return shape(url) == "/w"


def has_slug_or_number(url: str) -> bool:
    """Whether it may be a story's. Sections and static pages have plain words."""
    return not is_index(url) and bool(url_pattern(url).strip("/w"))


def calendar_span(url: str) -> tuple[date, date] | None:
    """The first and the last day of a date archive's page, whose URL ends with a day or a month."""
    with suppress(ValueError):
        if found := _CALENDAR.search(path_and_query(url)):
            first = date(int(found[1]), int(found[2]), int(found[3] or 1))
            return first, first if found[3] else _end_of_month(first)
    return None


def is_date_archive(url: str) -> bool:
    """Whether it ends with a day, a month or a year."""
    return bool(calendar_span(url) or _YEAR_OR_MONTH.search(path_and_query(url)))


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def endless(url: str) -> bool:
    """Whether it has grown as broken relative links and stacked filters do."""
    path, _, query = path_and_query(url).partition("?")
    segments = [segment for segment in path.split("/") if segment]
    repeats = Counter(segment for segment in segments if not segment.isdigit())
    is_long = len(segments) > _MAX_SEGMENTS or query.count("&") >= _MAX_PARAMETERS
    return is_long or max(repeats.values(), default=0) > 3


def date_in(url: str) -> date | None:
    """The last day of the day or month that it names."""
    with suppress(ValueError):
        if day := _DAY.search(path_and_query(url)):
            return date(int(day[1]), int(day[3]), int(day[4]))
        if month := _MONTH.search(path_and_query(url)):
            return _end_of_month(date(int(month[1]), int(month[2]), 1))
    return None


@lru_cache(maxsize=1024)
def shape(url: str) -> str:
    """Its pattern, but one for all tag, author and search pages."""
    return "index" if is_index(url) else url_pattern(url)


@lru_cache(maxsize=1024)
def family(url: str) -> str:
    """Its shape and its first folder, which tell `/on/flood-plan-2030` from `/sport/late-goal-wins`."""
    return f"{first_folder(url)} {shape(url)}"


def series(url: str) -> str:
    """The path and query with N for each number, which is the same for all pages of a calendar."""
    return NUMBER.sub("N", path_and_query(url) if "://" in url else url)


def url_pattern(url: str) -> str:
    """Such as `/w/S` for `/sport/late-goal-wins-cup`: N stands for a number, S for a slug and w for a word.

    A query adds its parameter names, and names its script. A path within the query counts as a path.
    """
    path, _, query = path_and_query(url).partition("?")
    folders = _folders(path)
    if not query:
        return folders
    names = "&".join(sorted(set(map(_parameter, query.split("&")))))
    return f"{folders if 'S' in folders else series(path)}?{names}"


def _folders(path: str) -> str:
    words = filter(None, path.split("/"))
    return "/" + "/".join("N" if word.isdigit() else "S" if SLUG.search(word) else "w" for word in words)


def _parameter(pair: str) -> str:
    """`id=7`, `article7`, `article7/late-goal-wins` and `path=/2030/late-goal-wins` each have their kind."""
    name, has_value, value = pair.partition("=")
    if has_value:
        return f"{name}={_folders(value)}" if (value := unquote(value)).startswith("/") else name
    first, has_path, rest = name.partition("/")
    if not has_path and SLUG.search(NUMBER.sub("", first)):
        return "S"
    return series(first) + (_folders(rest) if has_path else "")
