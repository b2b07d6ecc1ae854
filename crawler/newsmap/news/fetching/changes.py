"""Deciding a run's proposed changes, after reading other stories to see whether the site is sound."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice

from newsmap.evidence.urls import is_home
from newsmap.fetch.frontier import Steps
from newsmap.history.changes import MANY, OF_AN_OUTAGE, Change, ChangeKind, Decision, Situation, decide
from newsmap.history.first_date import claims_json, stored_claims
from newsmap.news.fetching.fetcher import PageFetcher
from newsmap.news.fetching.recorder import Proposal
from newsmap_pipelines.messages import Message
from newsmap_pipelines.problems import Code
from newsmap_pipelines.reasons import GONE, UNREADABLE, Reason
from newsmap_pipelines.store.news import PageRecord
from newsmap_pipelines.wording import teach_command

_SERVED = (Reason.READY, Reason.LISTED, Reason.DUPLICATE, Reason.IMPORTED)
_unnumbered = partial(re.compile(r"\w*\d\w*").sub, "…")  # A wall may give each request a number.


class Changes:
    def __init__(self, fetcher: PageFetcher) -> None:
        self._fetcher, self._known, self._registry = fetcher, fetcher.known, fetcher.known.registry
        self._pages, self._proposals = fetcher.recorder.pages, fetcher.recorder.proposals
        self.is_sound = True

    def decide(self) -> Steps[list[Message]]:
        """Accept the changes that are meant, and give the problems with the others."""
        yield from self._read_other_urls()
        listed = self._known.listed
        if self._known.readings.last_import(self._known.now) and listed.keys() & self._proposals:
            yield from self._fetcher.fetch_unread(islice(listed, MANY))  # It may have moved them all.
        suspects = yield from self._test_site()
        if any(len(urls) >= MANY and self._is_accepted(change, urls) for change, urls in self._groups()):
            yield from self._fetcher.fetch_unread(self._known.listed)  # So that all of it shows in one run.
        yield from self._read_other_urls()
        problems = []
        for change, urls in list(self._groups()):
            if self._is_accepted(change, urls):
                self._accept(change, urls)
            else:
                problems.append(self._hold(change, urls))
        faulty = [url for url in suspects if self._pages[url].reason not in (Reason.READY, Reason.NOINDEX)]
        return problems or ([self._site_fault(faulty)] if faulty and not self.is_sound else [])

    def postpone(self) -> None:
        """Hold every change but an import's moves, in a run that has no request left to test them."""
        known, registry = self._known, self._registry
        if known.readings.last_import(known.now):
            old = (url for url in self._proposals if registry[url].reason is Reason.TOO_OLD)
            gone = [url for url in old if self._proposals[url].record.reason in GONE]
            self._accept(Change(ChangeKind.GONE), gone)
        for change, urls in list(self._groups()):
            self._hold(change, urls)
        for story in map(registry.__getitem__, filter(known.is_held_as_gone, known.listed)):
            if moved := [new.url for new in known.at_new_url(story) if new.reason in _SERVED]:
                story.evidence = story.held_since = None
                registry.set_reason(story, Reason.NOT_FOUND, f"it has moved to {moved[0]}")

    def _read_other_urls(self) -> Steps[None]:
        """Read the copies of the stories that leave, and the URLs that led to them. One may be left."""
        proposed = (record for record, _ in self._proposals.values())
        if leaving := {record.url for record in proposed if record.reason in (*GONE, Reason.NOINDEX)}:
            others = self._registry.select("reason IN (?, ?)", Reason.DUPLICATE, Reason.REDIRECT)
            yield from self._fetcher.fetch_unread(record.url for record in others if record.detail in leaving)

    def _test_site(self) -> Steps[list[str]]:
        """Read known stories until one is as before. Gives the pages that are not."""
        odd = (
            url
            for url, page in self._pages.items()
            if page.reason in UNREADABLE
            or (page.reason in GONE and not self._known.is_story(url))
            or (page.is_new and page.reason is Reason.NOINDEX)
        )
        suspects = sorted({*self._proposals, *(url for url in odd if self._registry[url].expected)})
        for url in self._known.controls(suspects + self._walled_like(self._proposals)) if suspects else ():
            yield from self._fetcher.fetch_one(url)
            if self._pages[url].reason is Reason.READY and url not in self._proposals:
                return suspects
            suspects.append(url)
        changes = map(self._as_shared, self._proposals.values())
        headings = {change for change in changes if change.kind is ChangeKind.HEADING}
        self.is_sound = len(suspects) in (0, 1, len(headings))  # A new headline for each is no wall.
        return suspects

    def _groups(self) -> Iterator[tuple[Change, list[str]]]:
        """Each change with its stories, and with the new ones whose headline is a wall's heading."""
        groups = defaultdict(list)
        for url, proposal in self._proposals.items():
            groups[self._as_shared(proposal)._replace(may_last=True)].append(url)
        for change, urls in groups.items():
            alike = self._walled_like(urls)
            may_last = not alike and all(self._proposals[url].change.may_last for url in urls)
            yield change._replace(may_last=may_last), urls + alike

    def _walled_like(self, urls: Iterable[str]) -> list[str]:
        """The new stories that have for their headline what one of `urls` shows in place of its own."""
        changes = (self._proposals[url].change for url in urls)
        headings = {change.value for change in changes if change.kind is ChangeKind.HEADING}
        form = _unnumbered if len(headings) > 1 else str
        shown = set(map(form, headings))
        new = (url for url, page in self._pages.items() if page.is_new and url not in self._proposals)
        return [url for url in new if form(self._registry[url].headline or "") in shown] if shown else []

    def _as_shared(self, proposal: Proposal) -> Change:
        """The change in the form in which other stories would have it too."""
        record, change = proposal
        is_known = record is not self._registry[record.url]  # New headlines may well differ only in a number.
        if change.kind is ChangeKind.HEADING and is_known:
            return change._replace(value=_unnumbered(change.value))
        if change.kind is not ChangeKind.REDIRECT:
            return change
        # A redirect withdraws its story if it is for good, or leads to the home page or a listed story.
        target = self._registry.resolve_redirects(record.detail)
        is_merged = target.reason is Reason.LISTED and target.url not in self._proposals
        is_meant = is_merged or is_home(target.url) or not self._pages[record.url].is_temporary_redirect
        return Change(ChangeKind.GONE) if is_meant else change

    def _is_accepted(self, change: Change, urls: list[str]) -> bool:
        known = self._known
        lasted = max(known.now - self._since(self._registry[url], change) for url in urls)
        is_asked = bool(known.asked) and known.asked.issuperset(known.listed.keys() & urls)
        is_unsought = change.kind is ChangeKind.GONE and not (is_asked or known.is_seeking)
        if is_unsought and known.may_have_moved(urls) and not known.is_search_spent():
            return False  # The next run looks for their new URLs first.
        is_all_gone = change.kind is ChangeKind.GONE and not is_asked and known.listed.keys() <= set(urls)
        if (
            is_all_gone
            and known.is_search_spent()
            and not any(known.at_new_url(self._registry[url]) for url in urls)
        ):
            return False  # A search that was given up must not empty the sitemap.
        situation = Situation(len(urls), len(known.listed), self.is_sound, lasted, is_asked)
        return decide(change, situation) is Decision.ACCEPT

    def _since(self, record: PageRecord, change: Change) -> datetime:
        held_since = record.held_since if record.held_for == change.kind.name else None
        return held_since or self._known.now

    def _accept(self, change: Change, urls: list[str]) -> None:
        is_of_the_site = change.kind is ChangeKind.SHIFT and len(urls) * 2 > max(2, len(self._known.listed))
        for record, _ in (self._proposals.pop(url) for url in urls if url in self._proposals):
            if is_of_the_site:  # The site has mended its clock, and so withdrawn the times before.
                record.claims = claims_json(stored_claims(record.claims)[:-1])
            record.held_since = None
            self._fetcher.recorder.accept(record)

    def _hold(self, change: Change, urls: list[str]) -> Message:
        fresh = (self._registry[url] for url in urls if not self._known.is_old(url))
        for record in (record for record in fresh if record.reason is not Reason.TOO_OLD):
            record.held_since, record.held_for = self._since(record, change), change.kind.name
            record.last_error = f"it is one of the stories that {change}"
            record.reason = Reason.LISTED if record.url in self._known.listed else Reason.HELD
            self._known.read_again([record])
        for url, page in self._pages.items():  # The same fault may have spoiled what was first read now.
            if page.is_new or (page.reason in UNREADABLE and self._known.story_urls.match(url)):
                self._known.read_again([self._registry[url]])
        if change.kind is ChangeKind.TEMPLATE or (change.kind in OF_AN_OUTAGE and not self.is_sound):
            return self._site_fault(urls)
        way_in = f"Let newsmap past this page, such as with `headers`, or run {teach_command(urls[0])}."
        step = "If this lasts, it counts." if change.may_last else way_in
        text = f"Stories suddenly {change}: {len(urls)}, such as {urls[0]}. The sitemap keeps what was known."
        return Code.HELD.message(f"{text} {step}", cause=str(change), url=urls[0], count=len(urls))

    def _site_fault(self, urls: list[str]) -> Message:
        faults = [self._pages[url].reason for url in urls]
        example = f"For example, {urls[0]} is {faults[0]}."
        if sum(fault in UNREADABLE for fault in faults) * 2 < len(faults):
            code = Code.NO_STORIES
            text = f"The site no longer serves its stories. {example} Nothing was removed."
        else:
            text = f"Stories can no longer be read, so the site's template may have changed. {example}"
            code, text = Code.TEMPLATE, f"{text} Known stories stay listed. Run {teach_command(urls[0])}."
        return code.message(text, cause=str(faults[0]), url=urls[0], count=len(urls))
