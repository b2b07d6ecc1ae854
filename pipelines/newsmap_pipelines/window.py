"""The third item pipeline: the last 48 hours to the second or, for an archive, its range of days."""

from datetime import date, datetime

from newsmap_pipelines.clock import CLOCK_SKEW, SAME_TIME, WINDOW, day_of
from newsmap_pipelines.items import Article
from newsmap_pipelines.reasons import Reason, Verdict
from newsmap_pipelines.run import Mode
from newsmap_pipelines.stage import Stage


class WindowPipeline(Stage):
    def exclusion_reason(self, article: Article) -> Verdict | None:
        reason = outside_window(article.counts_from, self.run.clock()) if article.counts_from else None
        if self.run.mode is Mode.ARCHIVE and reason is not Reason.FUTURE:
            since, until, day = self.run.settings.since, self.run.settings.until, article.day
            is_inside = (since or day) <= day <= (until or day) if day else not (since or until)
            reason = None if is_inside else Reason.OUT_OF_RANGE
        if reason is None:
            return None
        return Verdict(reason, f"published {article.published.isoformat()}" if article.published else "")


def outside_window(counts_from: datetime, now: datetime) -> Reason | None:
    if counts_from < now - WINDOW:
        return Reason.TOO_OLD
    return Reason.FUTURE if counts_from > now + CLOCK_SKEW else None


def is_later(claimed: datetime | date, first: datetime | date) -> bool:
    """Whether a page has re-dated its story, which would give it a second stay in the window."""
    if isinstance(first, datetime) and isinstance(claimed, datetime):
        return claimed - first >= SAME_TIME
    return day_of(claimed) > day_of(first)
