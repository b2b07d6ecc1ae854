"""The report on an archive."""

from datetime import datetime

from newsmap.archive.saved import read_archive
from newsmap.config import Config
from newsmap.report.templates import template
from newsmap_pipelines.reasons import Reason


def render_archive(config: Config, now: datetime) -> str:
    with read_archive(config) as archive:
        counts = archive.store.pages.count_outcomes()
        waiting = counts.pop(None, 0)  # type: ignore[call-overload]  # The queue has no reason yet.
        outcomes = {Reason(name): count for name, count in counts.items()}
        return template("migration/archive.html").render(
            archive=archive, outcomes=outcomes, waiting=waiting, now=now
        )
