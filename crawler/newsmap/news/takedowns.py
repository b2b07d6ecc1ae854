"""Telling a story that was changed, moved or taken down from a site that has broken."""

from dataclasses import replace
from itertools import islice

from newsmap.evidence.urls import is_home
from newsmap.fetch.frontier import Steps
from newsmap.news.fetcher import PageFetcher
from newsmap.news.mass_changes import MANY, Change, grouped
from newsmap.news.processor import GONE
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.reasons import UNREADABLE, Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.urls import url_key

CONTROLS = 3  # Known stories that are fetched to test the site. One of them may have been taken down too.
LASTING = 3  # A change that so many runs in a row have seen is meant.


class Takedowns:
    def __init__(self, fetcher: PageFetcher) -> None:
        self._fetcher, self._known = fetcher, fetcher.known
        self._processor, self._registry = fetcher.processor, fetcher.known.registry

    def confirm(self) -> Steps[list[Message]]:
        """Accept the changes to listed stories that are real, and return the problems with the others."""
        yield from self._trace_moves()
        problems = yield from self._test_site()
        yield from self._follow_time_zone()
        yield from self._check_copies()
        return problems

    def _trace_moves(self) -> Steps[None]:
        """Find the earlier URLs of new stories, and let each story keep its first date."""
        self._registry.commit()
        pairs, results = self._known.store.same_stories(self._known.now), self._processor.results
        yield from self._fetcher.fetch(sorted({old for old, _ in pairs} - self._known.requested))
        for url, record in list(self._processor.unconfirmed.items()):
            successor = self._successor(record) if record.reason is Reason.REDIRECT else None
            if successor and successor.headline == record.headline:
                self._processor.changes.pop(url, None)
                self._processor.confirm(url)
        for old, new in pairs:
            if results.get(old) in GONE or self._claims_date_of(self._registry[old], self._registry[new]):
                self._pass_on_date(self._registry[old], self._registry[new])
        for url in results:
            if respelled := self._registry.get(url_key(url)):
                self._pass_on_date(respelled, self._registry[url])
            if successor := self._successor(self._registry[url]):
                self._pass_on_date(self._registry[url], successor)

    def _claims_date_of(self, old: PageRecord, new: PageRecord) -> bool:
        return old.redated and bool(old.evidence) and self._known.readings.of(old).published == new.published

    def _successor(self, record: PageRecord) -> PageRecord | None:
        """The story that `record` redirects to or names as canonical."""
        onward = record.detail if record.reason is Reason.REDIRECT else record.canonical
        target = self._registry.resolve_redirects(onward) if onward else record
        return target if target.url != record.url and target.evidence and target.counts_from else None

    def _pass_on_date(self, old: PageRecord, new: PageRecord) -> None:
        is_same = old.headline == new.headline or url_key(old.url) == url_key(new.url)
        if is_same and old.first_seen < new.first_seen and new.evidence:
            self._known.readings.update(new, earlier=old)
            self._registry.save(new)

    def _test_site(self) -> Steps[list[Message]]:
        """Change a story only if another can be read as before. If none can, the fault is the site's."""
        processor = self._processor
        unconfirmed, results = processor.unconfirmed, processor.results
        unreadable = {
            url for url, reason in results.items() if reason in UNREADABLE and self._registry[url].expected
        }
        if not (suspects := {*unreadable, *unconfirmed, *processor.changes}):
            return []
        is_sound = False
        for url in self._controls(suspects):
            yield from self._fetcher.fetch_one(url)
            if is_sound := results[url] in (Reason.READY, Reason.NOINDEX) and url not in processor.changes:
                break
            suspects.add(url)
        problems, held = yield from self._mass_changes(is_sound=is_sound)
        if not is_sound and len(suspects) > 1 and not (problems or suspects <= {*held, *processor.changes}):
            return [self._site_fault(sorted(suspects))]
        for url, record in list(unconfirmed.items()):
            # A page that still shows its headline was not taken down: its template has changed.
            is_new_template = record.reason in UNREADABLE and record.headline == self._registry[url].headline
            if url not in held and not is_new_template and (is_sound or not problems):
                processor.confirm(url)
        left = sorted(unconfirmed.keys() - held)
        return problems or ([self._site_fault(left)] if left else [])

    def _mass_changes(self, *, is_sound: bool) -> Steps[tuple[list[Message], set[str]]]:
        """The problems, and the URLs that stay as they were."""
        processor, problems, held = self._processor, [], set()
        listed = [entry.url for entry in self._known.store.listed()]
        for change, urls in grouped(processor.changes.items()).items():
            is_wall = len(urls) >= MANY and (not change.may_last or len(urls) * 2 > len(listed))
            if (is_sound and self._is_withdrawn(urls[0])) or (not is_wall and (is_sound or len(urls) < 2)):
                continue
            if change.may_last and any(self._registry[url].failures >= LASTING for url in urls):
                yield from self._fetcher.fetch([url for url in listed if url not in self._known.requested])
                continue
            affected = urls + processor.new_stories_with(change)
            held.update(affected)
            problems.append(self._hold(change, affected, is_sound=is_sound))
        return problems, held

    def _is_withdrawn(self, url: str) -> bool:
        """Whether it redirects for good, or to the home page. A consent page is neither."""
        if (record := self._processor.unconfirmed.get(url)) is None or record.reason is not Reason.REDIRECT:
            return False
        target = self._registry.resolve_redirects(record.detail)
        return url not in self._processor.temporary_redirects or is_home(target.url)

    def _hold(self, change: Change, urls: list[str], *, is_sound: bool) -> Message:
        for url in urls:
            self._processor.take_back(url, f"it is one of many that {change.what}")
        if not is_sound and self._processor.results[urls[0]] is Reason.REDIRECT:
            return self._site_fault(urls)
        step = (
            "If this lasts, they leave it."
            if change.may_last
            else "Let newsmap past this page, such as with `headers`."
        )
        text = f"{len(urls)} stories suddenly {change.what}, such as {urls[0]}."
        return Message(Severity.ATTENTION, f"{text} The sitemap keeps what was known. {step}")

    def _controls(self, suspects: set[str]) -> list[str]:
        """Stories that were sound when last read, the newest first."""
        sound = self._registry.select(
            """counts_from NOT NULL AND (+reason = ? OR (+reason IN (?, ?) AND canonical IS NULL))
            AND failures = 0 ORDER BY counts_from DESC LIMIT ?""",
            *(Reason.LISTED, Reason.READY, Reason.TOO_OLD, CONTROLS * 10 + len(suspects)),
        )
        urls = (
            each.url for each in sound if each.url not in suspects and not self._known.forbidden(each.url)
        )
        return list(islice(urls, CONTROLS))

    def _follow_time_zone(self) -> Steps[None]:
        """One story with a later time was re-dated. If others move as much, the site mended its clock."""
        if not (shifts := self._processor.shifts):
            return
        others = [each.url for each in self._known.store.listed() if each.url not in self._known.requested]
        yield from self._fetcher.fetch(others[: max(MANY - len(shifts), 0)])
        change, urls = max(grouped(shifts.items()).items(), key=lambda each: len(each[1]))
        if len(urls) >= max(2, min(MANY, len(self._known.store.listed()))):
            yield from self._fetcher.fetch([url for url in others if url not in self._known.requested])
            for record in (self._registry[url] for url in grouped(shifts.items())[change]):
                self._known.readings.update(record := replace(record, redated=False))
                self._registry.save(record)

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
