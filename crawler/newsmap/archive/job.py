"""One run of the archive: begin or resume a crawl, and finish it."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from newsmap import __version__
from newsmap.archive.export import ArchiveOutcome, Export
from newsmap.archive.plan import ArchivePlan
from newsmap.archive.replay import replay
from newsmap.archive.scope import Scope
from newsmap.config import Config
from newsmap.config.reading import ReadingSettings
from newsmap.discovery.sources.url_list import read_urls
from newsmap.fetch.site import Site
from newsmap_pipelines.clock import Clock, system_clock
from newsmap_pipelines.errors import NewsmapError, UsageError
from newsmap_pipelines.publish.targets import Target, open_target
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.store.archive.state import ARCHIVE, ArchiveStore
from newsmap_pipelines.store.database import open_for_run

# A run that resumes tries these again: the server may be back, or the settings may have changed.
_TRIED_AGAIN = (Reason.FAILED, Reason.BLOCKED, Reason.ROBOTS, Reason.EXCLUDED, Reason.OUT_OF_RANGE)


@contextmanager
def open_job(
    config: Config, site: Site, show_progress: Callable[[str], None], clock: Clock = system_clock
) -> Iterator["Job"]:
    if config.warc and config.urls:
        raise UsageError("Give --warc or --urls, not both. A second run adds to the same archive.")
    site.obey_robots = not config.ignore_robots
    target = open_target(config.out, config.out_password)
    urls = read_urls(config.urls, config.site) if config.urls else None
    with open_for_run(config.state, ARCHIVE, config.site) as connection:
        yield Job(ArchiveStore(connection), site, config, urls, target, show_progress, clock)


class Job:
    """Carry out `plan`, which is empty for a WARC file, and then call `finish`.

    A crawl of the whole site reads every known page again. A list or a WARC file adds to what the state has.
    """

    def __init__(
        self,
        store: ArchiveStore,
        site: Site,
        config: Config,
        urls: list[str] | None,
        target: Target,
        show_progress: Callable[[str], None],
        clock: Clock,
    ) -> None:
        self.store = store
        self._config, self._target, self._show_progress, self._clock = config, target, show_progress, clock
        self._scope = Scope(site, config)
        self._source = "a WARC file" if config.warc else "a list of URLs" if urls else "the site"
        self._outcome = ArchiveOutcome(site=config.site, started=clock())
        if (unfinished := store.meta.get("unfinished", self._source)) != self._source:
            raise UsageError(
                f"{config.state} holds an unfinished archive from {unfinished}. "
                "Finish that with its own command, or name another --state."
            )
        self.plan = ArchivePlan(
            store, self._scope, config, urls=urls, begin=self._begin, show_progress=show_progress
        )

    def finish(self) -> ArchiveOutcome:
        config, store, site = self._config, self.store, self._scope.site
        if config.warc:
            replay(config.warc, store, self._scope, config, self._begin, self._show_progress)
        elif site.halted:
            raise NewsmapError(f"Stopped because {site.halted}. The next run goes on from here.")
        self._outcome.requests = site.requests
        Export(store, self._scope, config, self._outcome, self._show_progress).run(
            self._target, self._clock()
        )
        self._outcome.finished = self._clock()
        return self._outcome

    def _begin(self) -> bool:
        """Make the queue ready, and say whether the crawl is a new one. The caller holds a transaction."""
        notes, pages, here = self.store.meta, self.store.pages, self._scope.site.origin
        is_new = "unfinished" not in notes
        notes["unfinished"] = self._source
        if notes.setdefault("fetched from", here) != here:
            pages.move(notes["fetched from"], here)
            notes["fetched from"] = here
            notes["reader"] = None
        if notes.get("reader") != (reader := reader_version(self._config)):
            if not is_new and not self._config.urls:
                pages.requeue_all(list(Reason))
            self.store.readings.clear_evidence()
            notes["reader"], notes["place in file"] = reader, None
        if not is_new and not self._config.warc:
            pages.requeue_all(_TRIED_AGAIN)
        elif is_new and self._source == "the site":
            pages.requeue_all(list(Reason))
            pages.clear_links()
            self.store.tallies.clear()
        return is_new


def reader_version(config: Config) -> str:
    """Changes with whatever may make the evidence of a page differ."""
    settings = [repr(getattr(config, name)) for name in sorted(ReadingSettings.model_fields)]
    return hashlib.sha256(repr((__version__, settings)).encode()).hexdigest()
