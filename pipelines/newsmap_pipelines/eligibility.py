"""The first item pipeline: may this article be listed at all?"""

from collections.abc import Iterator

from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason, Verdict
from newsmap_pipelines.run import Mode, Run
from newsmap_pipelines.stage import Stage
from newsmap_pipelines.urls import first_match, is_included, is_same_site, path_and_query

_NEWS_NEEDS = {"headline": Reason.NO_HEADLINE, "published": Reason.NO_DATE, "language": Reason.NO_LANGUAGE}


class EligibilityPipeline(Stage):
    def exclusion_reason(self, article: Article) -> Verdict | None:
        return exclusion_reason(article, self.run)


def exclusion_reason(article: Article, run: Run) -> Verdict | None:
    """The first reason against listing `article`: the site's, and then the user's."""
    settings, is_archive = run.settings, run.mode is Mode.ARCHIVE
    for verdict in site_exclusions(article):
        if not (verdict.reason is Reason.NOINDEX and is_archive and settings.ignore_noindex):
            return verdict
    if not is_same_site(article.url, run.origin):
        return Verdict(Reason.OFF_SITE, "a sitemap holds the pages of one host")
    if run.secrets.are_in(article.url):
        return Verdict(Reason.PRIVATE)
    if not path_and_query(article.url).startswith(run.folder):
        return Verdict(Reason.OFF_SITE, f"it is outside {run.folder}")
    if path_and_query(article.url) in ("/", run.folder):
        return Verdict(Reason.LISTING, "it is the home page")
    if pattern := first_match(settings.exclude, article.url):
        return Verdict(Reason.EXCLUDED, f"it matches {pattern}")
    if not is_included(settings.include, article.url):
        return Verdict(Reason.NOT_INCLUDED)
    missing = (Verdict(reason) for name, reason in _NEWS_NEEDS.items() if not getattr(article, name))
    return None if is_archive else next(missing, None)


def site_exclusions(article: Article) -> Iterator[Verdict]:
    """All that the site itself says against listing `article`, in anyone's sitemap."""
    if article.reason and not (article.reason is Reason.NOINDEX and article.noindex):
        yield Verdict(article.reason, article.detail)
    if article.noindex:
        yield Verdict(Reason.NOINDEX, article.noindex)
    if article.canonical and not is_same_site(article.canonical, article.url):
        yield Verdict(Reason.FOREIGN_CANONICAL, article.canonical)
    if article.blocked_for_google:
        yield Verdict(Reason.CLOSED_TO_GOOGLE, article.blocked_for_google)
