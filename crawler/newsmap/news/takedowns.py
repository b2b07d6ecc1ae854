"""Telling a story that was taken down or moved from a site that has broken."""

from itertools import islice

from newsmap.fetch.frontier import Steps
from newsmap.news.fetcher import PageFetcher
from newsmap.news.processor import GONE
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import UNREADABLE, Reason
from newsmap_pipelines.store.news import PageRecord

CONTROLS = 3  # Known stories that are fetched to test the site. One of them may have been taken down too.


class Takedowns:
    def __init__(self, fetcher: PageFetcher) -> None:
        self._fetcher, self._known = fetcher, fetcher.known
        self._processor, self._registry = fetcher.processor, fetcher.known.registry

    def confirm(self) -> Steps[list[Message]]:
        """Accept the changes to listed stories that are real, and return the problems with the others."""
        yield from self._trace_moves()
        problems = yield from self._test_site()
        yield from self._check_copies()
        return problems

    def _trace_moves(self) -> Steps[None]:
        """Find the earlier URLs of new stories, and let each story keep its first date."""
        self._registry.commit()
        pairs, results = self._known.store.same_stories(self._known.now), self._processor.results
        yield from self._fetcher.fetch(sorted({old for old, _ in pairs} - self._known.requested))
        for url, record in list(self._processor.unconfirmed.items()):
            if record.reason is Reason.REDIRECT and self._successor(record):
                self._processor.confirm(url)
        for old, new in pairs:
            if results.get(old) in GONE:
                self._pass_on_date(self._registry[old], self._registry[new])
        for url in results:
            if successor := self._successor(self._registry[url]):
                self._pass_on_date(self._registry[url], successor)

    def _successor(self, record: PageRecord) -> PageRecord | None:
        """The story that `record` redirects to or names as canonical."""
        onward = record.detail if record.reason is Reason.REDIRECT else record.canonical
        target = self._registry.resolve_redirects(onward) if onward else record
        return target if target.url != record.url and target.evidence and target.counts_from else None

    def _pass_on_date(self, old: PageRecord, new: PageRecord) -> None:
        if old.headline == new.headline and old.first_seen < new.first_seen and new.evidence:
            self._known.readings.update(new, earlier=old)
            self._registry.save(new)

    def _test_site(self) -> Steps[list[Message]]:
        """Remove a story only if another can still be read. If none can, the fault is the site's."""
        unconfirmed, results = self._processor.unconfirmed, self._processor.results
        suspects = {
            url for url, reason in results.items() if reason in UNREADABLE and self._registry[url].expected
        }
        if not (suspects := suspects | unconfirmed.keys()):
            return []
        for url in self._controls():
            yield from self._fetcher.fetch_one(url)
            if results[url] in (Reason.READY, Reason.NOINDEX):
                break
            suspects.add(url)
        else:
            if len(suspects) > 1:
                return [self._site_fault(sorted(suspects))]
        for url, record in list(unconfirmed.items()):
            # A page that still shows its headline was not taken down: its template has changed.
            if record.reason not in UNREADABLE or record.headline != self._registry[url].headline:
                self._processor.confirm(url)
        return [self._site_fault(list(unconfirmed))] if unconfirmed else []

    def _controls(self) -> list[str]:
        """Stories that were sound when last read, the newest first."""
        sound = self._registry.select(
            """(reason = ? OR (reason IN (?, ?) AND canonical IS NULL)) AND failures = 0
            ORDER BY counts_from DESC LIMIT ?""",
            *(Reason.LISTED, Reason.READY, Reason.TOO_OLD, CONTROLS * 10),
        )
        return list(islice((each.url for each in sound if not self._known.forbidden(each.url)), CONTROLS))

    def _check_copies(self) -> Steps[None]:
        """A copy may take the place of a story that has left, but only if it is still there itself."""
        left = {
            url for url in self._processor.results if self._registry[url].reason in GONE | {Reason.NOINDEX}
        }
        copies = self._registry.select("reason = ?", Reason.DUPLICATE) if left else []
        urls = {each.url for each in copies if each.detail in left}
        yield from self._fetcher.fetch(sorted(urls - self._known.requested))

    def _site_fault(self, urls: list[str]) -> Message:
        faults = [self._processor.results[url] for url in urls]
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
