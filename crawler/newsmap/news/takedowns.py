"""Telling a story that was taken down or moved from a site that has broken."""

from itertools import islice

from newsmap.fetch.frontier import Steps
from newsmap.news.intake import GONE, UNREADABLE, Intake
from newsmap.news.knowledge import Knowledge
from newsmap.news.ledger import Ledger
from newsmap.news.reader import Reader
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.news import NewsStore
from newsmap_pipelines.store.records import PageRecord

CONTROLS = 3


class Takedowns:
    def __init__(
        self, reader: Reader, intake: Intake, ledger: Ledger, knowledge: Knowledge, store: NewsStore
    ) -> None:
        self._reader, self._intake, self._ledger = reader, intake, ledger
        self._knowledge, self._store = knowledge, store

    def settle(self) -> Steps[Message | None]:
        yield from self._trace_moves()
        problem = yield from self._judge_doubts()
        yield from self._read_twins()
        self._ledger.commit()
        return problem

    def _judge_doubts(self) -> Steps[Message | None]:
        """Take a story out only if another can still be read. If none can, the fault is the site's."""
        doubts, looks = self._intake.doubts, self._intake.looks
        missed = [
            url for url, reason in looks.items() if reason in UNREADABLE and self._ledger.held(url).expected
        ]
        if not doubts and not missed:
            return None

        suspects = {*doubts, *missed}
        self._ledger.commit()
        for url in self._controls():
            yield from self._reader.read_one(url)
            if looks[url] in (Reason.READY, Reason.NOINDEX):
                break
            suspects.add(url)
        else:
            if len(suspects) > 1:
                return self._site_fault(sorted(suspects))
        self._take_out()
        return self._site_fault(list(doubts)) if doubts else None

    def _trace_moves(self) -> Steps[None]:
        """Find the earlier addresses of new stories, and let each story keep its first date."""
        namesakes = self._store.namesakes(self._ledger.now)
        yield from self._reader.read(sorted({old for old, _ in namesakes} - self._ledger.requested))
        for url, record in list(self._intake.doubts.items()):
            if record.reason is Reason.REDIRECT and self._successor(record):
                self._intake.confirm(url)
        for old, new in namesakes:
            if self._intake.looks.get(old) in GONE:
                self._hand_down_date(self._ledger.held(old), self._ledger.held(new))
        for record in map(self._ledger.held, self._intake.looks):
            if successor := self._successor(record):
                self._hand_down_date(record, successor)

    def _successor(self, record: PageRecord) -> PageRecord | None:
        """The story that `record` redirects to or names as canonical."""
        onward = record.detail if record.reason is Reason.REDIRECT else record.canonical
        target = self._ledger.landing(onward) if onward else record
        return target if target.url != record.url and target.evidence and target.counts_from else None

    def _hand_down_date(self, old: PageRecord, new: PageRecord) -> None:
        if old.headline == new.headline and old.first_seen < new.first_seen and new.evidence:
            reading = self._knowledge.reading(new)
            self._knowledge.keep_first_date(new, old, reading)
            self._knowledge.apply(new, reading)
            self._ledger.save(new)

    def _controls(self) -> list[str]:
        """Stories that were sound when last read, the newest first."""
        known = self._store.pages.where(
            "reason IN (?, ?, ?) AND failures = 0 AND canonical IS NULL ORDER BY counts_from DESC LIMIT ?",
            *(Reason.LISTED, Reason.READY, Reason.TOO_OLD, CONTROLS * 10),
        )
        return list(islice((each.url for each in known if not self._ledger.objection(each.url)), CONTROLS))

    def _take_out(self) -> None:
        for url, record in list(self._intake.doubts.items()):
            # A page that still shows its headline was not taken down: its template has changed.
            if record.reason not in UNREADABLE or record.headline != self._ledger.held(url).headline:
                self._intake.confirm(url)

    def _read_twins(self) -> Steps[None]:
        """A copy may take the place of a story that has left, but only if it is still there itself."""
        left = {url for url in self._intake.looks if self._ledger.held(url).reason in GONE | {Reason.NOINDEX}}
        twins = self._store.pages.where("reason = ?", Reason.DUPLICATE) if left else []
        yield from self._reader.read(
            sorted({each.url for each in twins if each.detail in left} - self._ledger.requested)
        )

    def _site_fault(self, urls: list[str]) -> Message:
        faults = [self._intake.looks[url] for url in urls]
        example = f"For example, {urls[0]} is {faults[0]}."
        if sum(fault in UNREADABLE for fault in faults) * 2 >= len(faults):
            return Message(
                Severity.ATTENTION,
                f"Stories can no longer be read, so the site's template may have changed. {example}"
                " Known stories stay listed. Try `newsmap inspect` on one, and the selector settings.",
            )
        return Message(
            Severity.FAILURE, f"The site no longer serves its stories. {example} Nothing was removed."
        )
