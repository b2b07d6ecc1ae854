"""What the item pipelines of one run share."""

from dataclasses import dataclass, field
from typing import NoReturn, Protocol, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from newsmap_pipelines.clock import Clock
from newsmap_pipelines.copies import Lookup
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason


@dataclass
class Edition:
    """The sitemap in the making. Every current article passes the pipelines on every run."""

    clock: Clock
    lookup: Lookup
    articles: list[Article] = field(default_factory=list)
    left_out: dict[str, tuple[Reason, str]] = field(default_factory=dict)
    """The reason and its detail, by URL."""


class _HasEdition(Protocol):
    edition: Edition


class Stage:
    """An item pipeline that works on the spider's edition."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def edition(self) -> Edition:
        return cast(_HasEdition, self._crawler.spider).edition

    def leave_out(self, article: Article, reason: Reason, detail: str = "") -> NoReturn:
        self.edition.left_out[article.url] = reason, detail
        self._crawler.stats.inc_value(f"newsmap/left_out/{reason}")
        raise DropItem(reason)
