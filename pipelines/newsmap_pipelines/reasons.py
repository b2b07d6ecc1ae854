"""The named outcomes of a URL. Every URL that a crawl sees ends with exactly one."""

from enum import StrEnum
from typing import NamedTuple, Self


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
    READY = "ready", "It was read, and is not published yet."
    TOO_OLD = "too-old", "It was published more than 48 hours ago."
    FUTURE = "future", "It is dated in the future, and waits until its time."
    DUPLICATE = "duplicate", "It is a copy of a story that has another URL."
    FOREIGN_CANONICAL = "foreign-canonical", "It names another site's page as the original."
    NOINDEX = "noindex", "The page asks search engines not to index it."
    CLOSED_TO_GOOGLE = "closed-to-google", "robots.txt blocks it for Googlebot or Googlebot-News."
    PRIVATE = "private", "Its URL holds a token from one of your own URLs.", "start"
    HELD = "held", "It is one of many pages that suddenly show the same heading."
    IMPORTED = "imported", "It has the time that an import gave to old stories, so its age is unknown."
    NOT_INCLUDED = "not-included", "It matches none of the patterns to include.", "include"
    EXCLUDED_SECTION = "excluded-section", "It is in a section to exclude.", "exclude_sections"
    OTHER_SECTION = "other-section", "It is in none of the sections to include.", "include_sections"
    SPONSORED = "sponsored", "Its markup calls it an advertiser's content.", "articles"
    NO_LANGUAGE = "no-language", "Neither the page nor the site shows a language.", "language"
    OUT_OF_RANGE = "out-of-range", "It has no date within the range that the archive was given.", "since"
    UNWRITABLE = "unwritable", "One of its values cannot be written in a valid sitemap."

    # The page is no usable article.
    LISTING = "listing", "It lists other pages, as a section page or a tag page does.", "articles"
    NOT_ARTICLE = "not-article", "It is a static page and not a news story.", "articles"
    NO_DATE = "no-date", "It shows no publication date that can be read for certain.", "published_selector"
    NO_HEADLINE = "no-headline", "It shows no headline.", "headline_selector"
    PASSWORD = "password", "It is protected by a password."
    SOFT_404 = "soft-404", "Its status is 200, but it says that the page does not exist."
    BAD_ENCODING = "bad-encoding", "Its bytes do not fit the character set that it declares.", "encoding"
    EMPTY = "empty", "The response holds no page."
    NOT_HTML = "not-html", "It is not a web page."
    TOO_LARGE = "too-large", "It is over the limit on size or nesting."
    FEED = "feed", "It is a feed, read for its links."
    SITEMAP = "sitemap", "It is a sitemap, read for its links."

    # The request gave no page.
    REDIRECT = "redirect", "It redirects to another URL."
    NOT_FOUND = "not-found", "The site responds that it does not exist."
    BLOCKED = "blocked", "The site refused the request or sent a bot challenge.", "headers"
    FAILED = "failed", "The request failed, and a later run will try again."

    # It was not requested.
    OFF_SITE = "off-site", "It is on another site.", "origins"
    EXCLUDED = "excluded", "It matches a pattern to exclude.", "exclude"
    ROBOTS = "robots", "robots.txt blocks it for newsmap."
    TRAP = "trap", "It belongs to an endless series of pages, such as a calendar.", "start"
    LOOKS_OLD = "looks-old", "A feed, a sitemap or its URL dates it well over 48 hours ago.", "start"
    UNVISITED = "unvisited", "It is not read yet. The links around it led to no news.", "start"
    OVER_BUDGET = "over-budget", "The run reached its limit before this URL was read.", "max_requests"

    # At any step.
    DROPPED = "dropped", "One of your own Scrapy components dropped it."


class Verdict(NamedTuple):
    reason: Reason
    detail: str = ""
    """The rule or the cause, in words."""


OF_A_STORY = (Reason.LISTED, Reason.READY, Reason.TOO_OLD)
"""Nothing but its age can keep such a page out of the sitemap."""
UNREAD = frozenset({Reason.UNVISITED, Reason.LOOKS_OLD, Reason.OVER_BUDGET})
MISSING = frozenset({Reason.NOT_FOUND, Reason.SOFT_404})
GONE = MISSING | {Reason.REDIRECT}
UNCLEAR = frozenset({Reason.FAILED, Reason.BLOCKED})
"""Such a result says nothing about the page, so what was read there before stays."""
UNREADABLE = frozenset(
    {Reason.NO_DATE, Reason.NO_HEADLINE, Reason.BAD_ENCODING, Reason.NOT_ARTICLE, Reason.LISTING}
)
TEACHABLE = UNREADABLE - {Reason.BAD_ENCODING} | {Reason.TOO_OLD, Reason.FUTURE}
"""If a story has one of these by mistake, an example mends it."""
BY_EDITORS = frozenset({Reason.NOINDEX, Reason.FOREIGN_CANONICAL, Reason.CLOSED_TO_GOOGLE, Reason.FUTURE})
"""An editor may have wanted each of these."""
BY_SECTION = frozenset({Reason.EXCLUDED_SECTION, Reason.OTHER_SECTION})
BY_SETTINGS = BY_SECTION | {
    Reason.EXCLUDED,
    Reason.NOT_INCLUDED,
    Reason.DROPPED,
    Reason.OFF_SITE,
    Reason.SPONSORED,
}
NOT_LEFT_OUT = (Reason.LISTED, Reason.FEED, Reason.SITEMAP)  # Summaries count all others as left out.
