"""A news run: the crawl, the items that it sends down the pipelines, and what it records of their fate."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from newsmap.config import Config
from newsmap.decide.doubt import Doubt, Doubts
from newsmap.discovery.responses import article_of
from newsmap.discovery.url_patterns import is_alias
from newsmap.extract import Reading
from newsmap.fetch.frontier import GeneratorFrontier, Job, Steps
from newsmap.fetch.robots import GOOGLE_NEWS, Robots
from newsmap.fetch.site import Site
from newsmap.news.crawl import APP_TEMPLATES, PAUSED_UNTIL, ROBOTS_TXT, NewsCrawl
from newsmap.news.health import blocked_files, sitemap_problems
from newsmap.news.readings import share_fingerprints
from newsmap.news.reconcile import unexplained_news
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.copies import Originals, rank
from newsmap_pipelines.items import Article
from newsmap_pipelines.messages import Severity
from newsmap_pipelines.reasons import NOT_LEFT_OUT, Reason, Verdict
from newsmap_pipelines.run import Run
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import is_marked_copy, url_key
from newsmap_pipelines.wording import counted

_BY_READING = (Reason.LISTING, Reason.NOT_ARTICLE, Reason.NO_DATE)  # Other reasons hold whatever the doubt.
_MOST_TEMPLATES = 100
_RECENT = WINDOW + timedelta(days=1)  # A corrected time zone can move a story back into the window.


class NewsJob(Job):
    def __init__(
        self, run: Run, config: Config, site: Site, steps: Callable[[NewsCrawl], Steps[None]]
    ) -> None:
        self._run, self._config, self._site, self._store = run, config, site, run.news
        self.crawl = NewsCrawl(run, config, site)
        super().__init__(GeneratorFrontier(steps(self.crawl)))
        self._registry, self._readings = self.crawl.known.registry, self.crawl.known.readings
        self._without_zone: set[str] = set()
        self._doubts = Doubts()
        self._in_doubt: dict[str, Doubt] = {}

    def articles(self) -> Iterator[Article]:
        """An item for every recent page, known or new, however the crawl has ended.

        Each is read afresh, so that what was learned late also counts for the pages that were fetched early.
        """
        run, site, registry = self._run, self._site, self._registry
        if site.stopped:
            run.result.report(Severity.FAILURE, f"The run stopped because {site.stopped}.")
        if site.paused_until:
            self._store.meta[PAUSED_UNTIL] = site.paused_until
        self._store.meta[APP_TEMPLATES] = sorted(site.app_templates)[:_MOST_TEMPLATES]
        registry.commit()
        profile = self._readings.learn()
        run.origin, run.name, run.zone = site.origin, run.name or profile.name, run.zone or profile.timezone
        cutoff, listed = registry.now - _RECENT, {entry.url for entry in self._store.listed()}
        records = registry.select(
            """evidence IS NOT NULL AND url IN (
                SELECT url FROM pages WHERE fetched_at >= ?1 AND evidence IS NOT NULL
                UNION ALL SELECT url FROM pages WHERE counts_from >= ?1
                UNION ALL SELECT url FROM pages WHERE reason = ?2
            )""",
            *(cutoff, Reason.LISTED),
        )
        records.sort(key=partial(_preference, set(map(url_key, listed))))
        articles = list(map(self._article, records))
        share_fingerprints(records, articles, listed)
        self._apply_robots_txt(articles, listed)
        canonicals = sorted(
            (each.canonical, each.headline or "", each.url) for each in articles if each.canonical
        )
        originals = Originals(registry.get, canonicals)
        for article in articles:
            originals.mark(article)
        yield from articles
        for url in listed.difference(each.url for each in articles):  # Its page is gone.
            if (record := registry.record_seen(url)).fetched_at and record.reason is not Reason.LISTED:
                yield Article(url=url, reason=record.reason, detail=record.detail)

    def record(self, article: Article, verdict: Verdict | None) -> None:
        if verdict:
            self._without_zone.discard(article.url)
        if (doubt := self._in_doubt.pop(article.url, None)) and (
            not verdict or verdict.reason in _BY_READING
        ):
            self._doubts.add(article.url, doubt)
        if (record := self._registry.get(article.url)) and (verdict or record.reason is not Reason.LISTED):
            self._registry.set_reason(record, *(verdict or Verdict(Reason.READY)))

    def finish(self) -> None:
        result, known, registry = self._run.result, self.crawl.known, self._registry
        for entry in self._store.listed() if result.published else ():
            if record := registry.get(entry.url):
                registry.set_reason(record, Reason.LISTED)
        registry.commit()
        result.requests = self._site.requests
        counts = Counter(each.reason for each in registry.seen.values() if each.reason not in NOT_LEFT_OUT)
        result.left_out = {reason.value: count for reason, count in counts.most_common()}
        if not result.sitemap_url:
            return
        result.add(sitemap_problems(result.listed, known, self._run.clock()))
        if result.published and self.crawl.reached_home:
            folder = result.sitemap_url.rpartition("/")[0]
            result.add(blocked_files((f"{folder}/{file.name}" for file in self._run.files), self._site))
            result.add(self._doubts.messages(result.listed))
            result.add(unexplained_news(known, self.crawl.home if self.crawl.has_explored else None))
        if self._site.render_advice and not result.failed:
            result.report(Severity.NOTE, f"Stories may be missing. {self._site.render_advice}")
        if self._without_zone:
            stories = counted(len(self._without_zone), "story", "stories")
            text = f"Only the date is written for {stories} without a time zone. Set `timezone`."
            result.report(Severity.NOTE, text)
        if warning := self.crawl.fetcher.processor.warning:
            result.report(Severity.NOTE, warning)

    def _article(self, record: PageRecord) -> Article:
        before = (record.headline, record.canonical, record.published, record.counts_from)
        reading = self._readings.update(record)
        if before != (record.headline, record.canonical, record.published, record.counts_from):
            record.due_at = record.due_at or (self._registry.now if record.counts_from else None)
            self._registry.save(record)
        if reading.doubt and self._may_be_news(record, reading):
            self._in_doubt[record.url] = reading.doubt
        if reading.article and record.published:
            self._doubts.note_dated(record.url)
        if reading.zone_missing:
            self._without_zone.add(record.url)
        article = article_of(reading, self._site, self._registry.now)
        article.url, article.canonical = record.url, record.canonical
        article.published, article.counts_from = record.published, record.counts_from
        if record.redated and reading.published != record.published:
            article.sources = article.sources | {"published": "its first date, kept"}
        return article

    def _may_be_news(self, record: PageRecord, reading: Reading) -> bool:
        """Whether a doubt about the page could change the sitemap."""
        now, when = self._registry.now, record.counts_from or reading.counts_from
        return when >= now - WINDOW if when else record.first_seen >= now - WINDOW

    def _apply_robots_txt(self, articles: list[Article], listed: set[str]) -> None:
        """A rule that blocks the whole site for Google is nearly always an error, so it removes nothing."""
        robots = Robots(self._store.meta[ROBOTS_TXT].encode())
        if whole_site := robots.blocking_rule(f"{self._site.origin}/", *GOOGLE_NEWS):
            self._run.result.report(Severity.ATTENTION, f"Google cannot read the site: {whole_site}.")
        for article in articles:
            if not article.reason and not (whole_site and article.url in listed):
                article.blocked_for_google = robots.blocking_rule(article.url, *GOOGLE_NEWS)


def _preference(listed: set[str], record: PageRecord) -> tuple[object, ...]:
    """Sorts the URLs of one story, the best first. Among equals, one that is listed stays so."""
    url = record.url
    return is_marked_copy(url), is_alias(url), url_key(url) not in listed, rank(url)
