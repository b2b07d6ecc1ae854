"""The last item pipeline, and the export of what passed it.

Scrapy closes pipelines after any kind of failure and does not say which. So this one only collects,
and the spider calls `export` once it knows how the run went.
"""

from dataclasses import dataclass
from datetime import datetime

from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.edition import Stage
from newsmap_pipelines.items import Article
from newsmap_pipelines.publish.targets import Target
from newsmap_pipelines.publish.upload import publish
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.results import RunResult
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.sitemap.news_set import NEWS_FILES, Layout, news_set
from newsmap_pipelines.sitemap.write import Unwritable, writable
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import SitemapEntry

UNANNOUNCED = "unannounced"  # The note of the URLs that were added, corrected or taken down.


class ExportPipeline(Stage):
    def process_item(self, item: Article) -> Article:
        try:
            article = writable(item)
        except Unwritable as fault:
            self.leave_out(item, Reason.UNWRITABLE, str(fault))
        self.edition.articles.append(article)
        return article


@dataclass(frozen=True, kw_only=True)
class Destination:
    target: Target
    name: str
    home: str
    public_url: str


def export(
    articles: list[Article], to: Destination, store: NewsStore, outcome: RunResult, now: datetime
) -> list[SitemapFile]:
    """Publish the sitemap of `articles`, and only then record them as listed."""
    layout = Layout.from_json(store.meta.get("layout", {}))
    made = news_set(articles, name=to.name, home=to.home, public_url=to.public_url, layout=layout, now=now)
    # Stored first, so that a run that is killed half-way leaves each article in the shard that it got.
    store.meta["layout"] = made.layout.to_json()
    outcome.files_changed = publish(to.target, made.files, family=NEWS_FILES, meta=store.meta)
    outcome.published = True

    before = {listing.url: listing for listing in store.listed()}
    after = {article.url: _listing(article, before.get(article.url), now) for article in articles}
    changed = [listing for url, listing in after.items() if listing != before.get(url)]
    gone = [listing for url, listing in before.items() if url not in after]
    for listing in gone:
        listing.left_at = now
    removed = [listing for listing in gone if listing.counts_from >= now - WINDOW]
    with store.transaction():
        store.listings.save([*changed, *gone])
        store.meta[UNANNOUNCED] = store.meta.get(UNANNOUNCED, []) + [
            each.url for each in (*changed, *removed)
        ]

    outcome.listed, outcome.new = len(after), len(after.keys() - before.keys())
    outcome.removed, outcome.expired = len(removed), len(gone) - len(removed)
    return made.files


def _listing(article: Article, before: SitemapEntry | None, now: datetime) -> SitemapEntry:
    return SitemapEntry(
        url=article.url,
        headline=article.headline,
        published=article.published,
        counts_from=article.counts_from,
        language=article.language,
        image=article.image,
        sources=article.sources,
        listed_at=before.listed_at if before else now,
    )
