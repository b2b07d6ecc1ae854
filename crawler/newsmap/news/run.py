"""A news run from its opening checks to its closing account. The spider only carries it out."""

from collections import Counter
from datetime import datetime
from urllib.parse import urlsplit

from newsmap.config import Config
from newsmap.fetch.robots import Robots
from newsmap.fetch.site import Site
from newsmap.news.articles import Desk
from newsmap.news.crawl import Crawl
from newsmap.news.delivery import deliver
from newsmap.news.health import MANY
from newsmap_pipelines.clock import WINDOW, Clock
from newsmap_pipelines.edition import Edition
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.export import UNANNOUNCED, Destination, export
from newsmap_pipelines.items import Article
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.publish.targets import Target
from newsmap_pipelines.reasons import NOT_LEFT_OUT, Reason
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.sitemap.news_set import NEWS_SITEMAP
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.wording import counted

_BARS = (
    Reason.NOINDEX,
    Reason.CLOSED_TO_GOOGLE,
    Reason.FOREIGN_CANONICAL,
    Reason.NOT_INCLUDED,
    Reason.NO_LANGUAGE,
    Reason.UNWRITABLE,
)


class NewsRun:
    def __init__(
        self, config: Config, site: Site, store: NewsStore, outcome: RunResult, clock: Clock
    ) -> None:
        self._config, self._site, self._store, self._clock = config, site, store, clock
        site.origin = store.meta.get("reading", [site.origin])[0]  # In case the site cannot be reached.
        self.outcome = outcome
        self.crawl = Crawl(config, site, store, self.outcome, clock)
        self.edition = Edition(clock, self.crawl.ledger.get)
        self._without_zone: set[str] = set()

    def articles(self) -> list[Article]:
        """Every candidate for the sitemap, known or new, once the crawl has ended in whatever way."""
        if self._site.halted:
            self.outcome.report(Severity.FAILURE, f"The run stopped because {self._site.halted}.")
        if self._site.rest_until:
            self._store.meta["rest_until"] = self._site.rest_until.isoformat(timespec="seconds")
        self.crawl.ledger.commit()
        self.crawl.knowledge.learn()
        desk = Desk(self.crawl.ledger, self.crawl.knowledge, self._site, self._config, self._robots())
        if desk.site_closed:
            self.outcome.report(Severity.ATTENTION, f"Google cannot read the site: {desk.site_closed}.")
        self._without_zone = desk.without_zone
        return desk.articles(self._store)

    def record_decisions(self) -> None:
        """Store what the pipelines made of each article."""
        ledger = self.crawl.ledger
        for url, (reason, detail) in self.edition.left_out.items():
            ledger.decide(ledger.held(url), reason, detail)
        for article in self.edition.articles:
            ledger.decide(ledger.held(article.url), Reason.LISTED)
        ledger.commit()

    def conclude(self, target: Target) -> None:
        """Publish, and tell whoever is to be told."""
        ledger, outcome, now = self.crawl.ledger, self.outcome, self._clock()
        self.record_decisions()
        files = self._export(target, now)
        outcome.requests = self._site.requests
        counts = Counter(record.reason for record in ledger.met.values() if record.reason not in NOT_LEFT_OUT)
        outcome.left_out = {reason.value: count for reason, count in counts.most_common()}
        self._remark()
        robots = self._site.robots.get(self._site.origin)
        deliver(
            self._config,
            self._store.meta,
            outcome,
            files=files,
            changed_urls=self._store.meta.get(UNANNOUNCED, []),
            robots_sitemaps=robots.sitemaps if robots else None,
            target=target,
            now=now,
            crawl_delay=self._site.crawl_delay,
        )
        outcome.finished = self._clock()
        with self._store.transaction():
            self._store.add_run(outcome)
            self._store.meta.pop(UNANNOUNCED, None)
            if not outcome.failed:
                self._store.prune(now)

    def _robots(self) -> Robots:
        """The rules of the last run that reached the site."""
        if self.crawl.reached_home and (robots := self._site.robots.get(self._site.origin)):
            self._store.meta["robots"] = robots.text
        return Robots(self._store.meta.get("robots", "").encode())

    def _export(self, target: Target, now: datetime) -> list[SitemapFile]:
        home = f"{self._site.origin}/"
        public_url = (self._config.public_url or home).removesuffix(NEWS_SITEMAP).removesuffix("/") + "/"
        self.outcome.sitemap_url = public_url + NEWS_SITEMAP
        if self.outcome.failed and "layout" not in self._store.meta:
            return []  # Any file that is there knows more than this state does.
        name = self._config.name or self.crawl.knowledge.profile.name
        if name is None:
            name = urlsplit(home).netloc
            self.outcome.report(Severity.NOTE, f"The site shows no name, so {name} stands in. Set `name`.")
        self._store.meta.update(name=name, out=None if "://" in self._config.out else self._config.out)
        to = Destination(target=target, name=name, home=home, public_url=public_url)
        try:
            return export(self.edition.articles, to, self._store, self.outcome, now)
        except NewsmapError as error:
            self.outcome.report(Severity.FAILURE, str(error))
            self.outcome.listed = len(self._store.listed())
            return []

    def _remark(self) -> None:
        report, ledger = self.outcome.report, self.crawl.ledger
        early = self._store.listings.where("left_at IS NOT NULL AND counts_from >= ?", self._clock() - WINDOW)
        if len(early) >= MANY and len(early) > self.outcome.listed:  # They may have gone one by one.
            why = ledger.get(early[0].url)
            example = f" For example, {why.url} is {why.reason}." if why else ""
            report(
                Severity.ATTENTION, f"Most fresh stories have left the sitemap before their time.{example}"
            )
        barred = [each for each in ledger.met.values() if each.reason in _BARS and ledger.is_fresh(each.url)]
        if len(barred) > MANY and not self.outcome.listed:
            example = f"{barred[0].url} is {barred[0].reason}"
            report(Severity.ATTENTION, f"Every fresh story is left out. For example, {example}.")
        if dates_alone := sum(article.url in self._without_zone for article in self.edition.articles):
            stories = counted(dates_alone, "story", "stories")
            report(Severity.NOTE, f"Only the date is written for {stories} without a zone. Set `timezone`.")
        for url in sorted(ledger.requested):
            record = ledger.meet(url)
            if record.redated and record.published:
                report(
                    Severity.NOTE,
                    f"{url} was re-dated. It keeps its first date, {record.published.isoformat()}.",
                )
        for url, warning in list(self.crawl.intake.warnings.items())[:1]:
            report(Severity.NOTE, f"{url}: {warning}")
