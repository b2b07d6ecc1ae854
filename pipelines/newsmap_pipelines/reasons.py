"""The named outcomes of a URL. Every URL that a crawl sees ends with exactly one."""

from enum import StrEnum
from typing import Self


class Reason(StrEnum):
    """An outcome's stored name, what it means, and the setting that would change it."""

    meaning: str
    setting: str | None

    def __new__(cls, value: str, meaning: str = "", setting: str | None = None) -> Self:
        member = str.__new__(cls, value)
        member._value_, member.meaning, member.setting = value, meaning, setting
        return member

    # An article was read.
    LISTED = "listed", "It is in the sitemap."
    READY = "ready", "It was read, and the next export will decide on it."
    TOO_OLD = "too-old", "It was published more than 48 hours ago."
    FUTURE = "future", "It is dated in the future, and waits until its time."
    DUPLICATE = "duplicate", "It is a copy of a story that has another address."
    FOREIGN_CANONICAL = "foreign-canonical", "It names another site's page as the original."
    NOINDEX = "noindex", "The page asks search engines not to index it."
    CLOSED_TO_GOOGLE = "closed-to-google", "robots.txt closes it to Googlebot or Googlebot-News."
    NOT_INCLUDED = "not-included", "It matches none of the patterns to include.", "include"
    NO_LANGUAGE = "no-language", "Neither the page nor the site shows a language.", "language"
    OUT_OF_RANGE = "out-of-range", "It has no date within the range that the archive was given.", "since"
    UNWRITABLE = "unwritable", "One of its values cannot be written in a valid sitemap."

    # The page is no usable article.
    LISTING = "listing", "It lists other pages, as a section front or a tag page does.", "articles"
    NOT_ARTICLE = "not-article", "It is a static page and no news story.", "articles"
    NO_DATE = "no-date", "It shows no publication date that can be read for certain.", "published_selector"
    NO_HEADLINE = "no-headline", "It shows no headline.", "headline_selector"
    PASSWORD = "password", "It is protected by a password."
    SOFT_404 = "soft-404", "It answers 200 but says that the page does not exist."
    BAD_ENCODING = "bad-encoding", "Its bytes do not fit the character set that it declares.", "encoding"
    EMPTY = "empty", "The answer holds no page."
    NOT_HTML = "not-html", "It is no web page."
    TOO_LARGE = "too-large", "It is past the limit on size or nesting."
    FEED = "feed", "It is a feed, read for its links."
    SITEMAP = "sitemap", "It is a sitemap, read for its links."

    # The request gave no page.
    REDIRECT = "redirect", "It redirects to another address."
    NOT_FOUND = "not-found", "The site answers that it does not exist."
    BLOCKED = "blocked", "The site refused the request or sent a bot challenge.", "headers"
    FAILED = "failed", "The request failed, and a later run will try again."

    # It was not requested.
    OFF_SITE = "off-site", "It is on another site.", "origins"
    EXCLUDED = "excluded", "It matches a pattern to exclude.", "exclude"
    ROBOTS = "robots", "robots.txt closes it to newsmap."
    TRAP = "trap", "It belongs to an endless series of pages, such as a calendar.", "start"
    LOOKS_OLD = "looks-old", "A feed, a sitemap or its address dates it well before the window.", "start"
    UNVISITED = "unvisited", "It was linked from a place that led to no news, and is not read yet.", "start"
    OVER_BUDGET = "over-budget", "The run's budget ended before its turn.", "max_requests"


NOT_LEFT_OUT = (Reason.LISTED, Reason.FEED, Reason.SITEMAP)  # Summaries count all others as left out.
