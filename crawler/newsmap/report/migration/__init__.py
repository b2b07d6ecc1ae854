"""The reports on an archive and on a migration. Each is one page without scripts, and can be mailed."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from newsmap.archive.saved import read_archive
from newsmap.config import Config
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.messages import Message
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.tables import replacing
from newsmap_pipelines.urls import absolute
from newsmap_pipelines.wording import counted, short_url

if TYPE_CHECKING:
    from newsmap.redirects.migration import Migration
    from newsmap.redirects.outcome import Outcome

_SHOWN = 20  # URLs under each heading. The CSV files have them all.
_KINDS = {
    "article": "Articles",
    "page": "Static pages",
    "list": "Sections, tags and authors",
    "copy": "Later pages, print and AMP forms, image sizes",
    "redirect": "Short links and earlier URLs",
    "image": "Lead images",
    "feed": "Feeds",
    "sitemap": "Sitemaps",
    "file": "Other files",
    "unknown": "URLs that nothing links to",
}


def write_migration_report(
    migration: "Migration", outcome: "Outcome", notes: Sequence[Message], now: datetime, *, is_verified: bool
) -> Path:
    path = migration.new_state / "redirects-report.html"
    values = {"old_site": migration.old_site, "new_site": migration.new.listed, "notes": notes}
    _write(path, "redirects.html", outcome=outcome, is_verified=is_verified, now=now, **values)
    return path


def write_archive_report(config: Config, path: Path, now: datetime) -> None:
    if "://" not in config.out and path.resolve().is_relative_to(Path(config.out).resolve()):
        raise UsageError(
            f"The report names embargoed stories, and {config.out} is public. Write it elsewhere."
        )
    with read_archive(config) as archive:
        counts = archive.store.pages.count_outcomes()
        waiting = counts.pop(None, 0)  # type: ignore[call-overload]  # The queue has no reason yet.
        outcomes = {Reason(name): count for name, count in counts.items()}
        _write(path, "archive.html", archive=archive, outcomes=outcomes, waiting=waiting, now=now)


def percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * part // whole / 10 if whole else 100:g}%"


def _write(path: Path, template: str, **values: object) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "number": "{:,}".format, "percent": percent}
    environment.filters |= {"short": short_url, "http_url": absolute}
    page = environment.get_template(template).render(shown=_SHOWN, kinds=_KINDS, **values)
    if path.is_file():
        with path.open("rb") as present:
            if (start := present.read(200)) and b'content="newsmap"' not in start:
                raise UsageError(f"{path} is not a report, so it stays. Move it away.")
    with replacing(path, mode=0o600) as file:
        file.write(page)
