"""Keeping listed stories true, and telling a takedown from a site that has broken."""

from itertools import islice

from newsmap.fetching import Steps, Visit
from newsmap.news.intake import GONE, UNREADABLE, Intake, Look
from newsmap.news.ledger import Ledger
from newsmap.news.reader import Reader
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.outcome import Problem, Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord
from newsmap_pipelines.urls import original_of

BATCH = 32
WATCHED_AT_ONCE = 20
CONTROLS = 3
_SOUND = (Reason.READY, Reason.NOINDEX)


class Rechecker:
    def __init__(self, reader: Reader, intake: Intake, ledger: Ledger, store: NewsStore) -> None:
        self._reader, self._intake, self._ledger, self._store = reader, intake, ledger, store

    def recheck(self, *, everything: bool) -> Steps[list[Look]]:
        """Read again the stories that are due, and the pages that failed or may yet become stories."""
        visits = [
            self._visit(record, unconditional=everything) for record in self._due(everything=everything)
        ]
        looks = []
        for start in range(0, len(visits), BATCH):
            batch = [each for each in visits[start : start + BATCH] if each.url not in self._ledger.requested]
            looks += [look for look in (yield from self._reader.read(batch)) if look.is_list or look.is_new]
        return looks

    def settle_doubts(self) -> Steps[Problem | None]:
        """Take a story out only if others can still be read. If none can, the fault is the site's."""
        for url, record in list(self._intake.doubts.items()):
            if record.reason is Reason.REDIRECT and self._intake.moved_to_story(record):
                self._intake.confirm(url)
        missed = [
            url
            for url, reason in self._intake.looks.items()
            if reason in UNREADABLE and self._ledger.meet(url).expected
        ]
        if not self._intake.doubts and not missed:
            return None

        faults = [self._intake.looks[url] for url in {*self._intake.doubts, *missed}]
        controls = self._controls()
        for url in controls:
            look = yield from self._reader.read_one(url)
            if look.reason in _SOUND and look.url == url:
                break
            faults.append(self._intake.looks[url])
        else:
            if len(faults) > 1:
                return self._site_fault(faults)
        yield from self._confirm_takedowns()
        return (
            self._site_fault([each.reason for each in self._intake.doubts.values()])
            if self._intake.doubts
            else None
        )

    def _confirm_takedowns(self) -> Steps[None]:
        for url, record in list(self._intake.doubts.items()):
            # A page that still shows its headline was not taken down: its template has changed.
            if record.reason in GONE or record.headline != self._ledger.meet(url).headline:
                self._intake.confirm(url)
                twins = self._store.pages.where("reason = ? AND detail = ?", Reason.DUPLICATE, url)
                yield from self._reader.read(
                    [each.url for each in twins if each.url not in self._ledger.requested]
                )

    def _site_fault(self, faults: list[Reason | None]) -> Problem:
        example = next(iter(self._intake.doubts.values()), None)
        shown = f" For example, {example.url}: {example.reason} ({example.detail})." if example else ""
        if sum(fault in UNREADABLE for fault in faults) * 2 >= len(faults):
            return Problem(
                Severity.ATTENTION,
                f"Stories can no longer be read, so the site's template may have changed.{shown}"
                " Known stories stay listed. Try `newsmap inspect` on one, and the selector settings.",
            )
        return Problem(
            Severity.FAILURE, f"The site no longer serves its stories.{shown} Nothing was removed."
        )

    def _controls(self) -> list[str]:
        """Stories that were sound when last read, the newest first."""
        known = self._store.pages.where(
            "reason IN (?, ?, ?) AND failures = 0 AND canonical IS NULL ORDER BY counts_from DESC LIMIT ?",
            *(Reason.LISTED, Reason.READY, Reason.TOO_OLD, CONTROLS * 10),
        )
        return list(islice((each.url for each in known if not self._ledger.objection(each.url)), CONTROLS))

    def _due(self, *, everything: bool) -> list[PageRecord]:
        now = self._ledger.now
        records = self._store.pages.where(
            "due_at IS NOT NULL AND (due_at <= ? OR ? OR read_with != ?) ORDER BY due_at",
            *(now, everything, self._ledger.digest),
        )
        stories, watched = [], []
        for record in records:
            if record.url in self._ledger.requested or self._ledger.objection(record.url):
                continue
            if record.counts_from is None:
                if record.failures or self._ledger.is_like_a_story(record.url):
                    watched.append(record)
            elif record.counts_from >= now - WINDOW and not _is_moot(record):
                stories.append(record)
        return stories + (
            watched
            if everything
            else watched[: WATCHED_AT_ONCE + sum(each.failures == 1 for each in watched)]
        )

    def _visit(self, record: PageRecord, *, unconditional: bool) -> Visit:
        is_sound = record.reason in (Reason.LISTED, Reason.FUTURE) and not record.failures
        if is_sound and record.read_with == self._ledger.digest and not unconditional:
            return Visit(record.url, record.etag, record.last_modified)
        return Visit(record.url)


def _is_moot(record: PageRecord) -> bool:
    """Whether nothing that the page could say would get it listed."""
    is_copy = record.reason is Reason.DUPLICATE and original_of(record.url) is not None
    return is_copy or record.reason is Reason.NOT_INCLUDED
