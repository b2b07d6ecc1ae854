"""Counting each old URL's clicks, and adding the URLs that only visitors know."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from newsmap.discovery.pagination import first_page
from newsmap.discovery.sources.traffic import has_secret, read_traffic
from newsmap.evidence.urls import is_home
from newsmap.fetch.site import Site
from newsmap.redirects.plan import UNKNOWN, Plan
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.store.archive.catalog import Entry, Kind
from newsmap_pipelines.urls import is_marked_copy, original_of

_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cfm|cgi|pl)$", re.I)
_ID_OR_SLUG = re.compile(r"=(?:\d{1,9}|\w+(?:-\w+)+)(?:&|$)")
_IMAGE_SIZE = re.compile(r"-\d+x\d+(?=\.\w+$)")


def add_traffic(plan: Plan, files: Sequence[Path], old_site: str) -> None:
    site = Site(old_site)
    plan.execute("CREATE TABLE visits (url TEXT PRIMARY KEY, clicks INTEGER) WITHOUT ROWID")
    query = """INSERT INTO visits VALUES (?1, ?2)
        ON CONFLICT (url) DO UPDATE SET clicks = coalesce(clicks + ?2, clicks, ?2)"""
    for path in files:
        visits = (each for each in read_traffic(path, f"{old_site}/") if site.contains(each.url))
        if not plan.execute_many(query, ((site.own(url), clicks) for url, clicks in visits)).rowcount:
            raise UsageError(f"{path} names no page of the old site, {old_site}.")
    parameters = {_parameters(url) for (url,) in plan.execute("SELECT url FROM old WHERE instr(url, '?')")}
    # In this order a URL comes before its copies.
    for url, clicks in plan.execute("SELECT url, clicks FROM visits ORDER BY url"):
        if row := plan.find("old", url):
            plan.note_spelling(url)
            old = row["id"]
        elif (old := _add(plan, url, parameters, is_page=clicks is not None)) is None:
            continue
        plan.execute("UPDATE old SET clicks = clicks + ? WHERE id = ?", (clicks or 0, old))


def _add(plan: Plan, url: str, parameters: set[frozenset[str]], *, is_page: bool) -> int | None:
    """The id that the clicks of an unknown URL count for. Robots try many URLs that only redirect."""
    bare = url.partition("?")[0]
    if url != bare and _parameters(url) not in parameters:
        row = plan.find("old", bare)
        names_a_page = _SCRIPT.search(bare) or (
            row and row["kind"] != Kind.ARTICLE and _ID_OR_SLUG.search(url)
        )
        if row and not (names_a_page or is_marked_copy(url)):
            return int(row["id"])  # A visitor has added the query.
        if has_secret(url):
            return int(row["id"]) if row else _add(plan, bare, parameters, is_page=is_page)
    if original := next(_originals(plan, url), None):
        parent = original["parent"] if original["kind"] in (Kind.COPY, Kind.REDIRECT) else original["address"]
        old = plan.add_old(Entry(url, Kind.COPY))
        plan.execute("UPDATE old SET parent = ? WHERE id = ?", (parent, old))
        return old
    return plan.add_old(Entry(url, UNKNOWN)) if is_page else None


def _originals(plan: Plan, url: str) -> Iterator[sqlite3.Row]:
    """The known pages that `url` has the form of a copy of. `/?page=7` may as well be a page of its own."""
    forms = [
        url,
        _IMAGE_SIZE.sub("", url),
        original_of(url) if is_marked_copy(url) else None,
        first_page(url),
    ]
    for form in filter(None, forms):
        for spelling in (form, f"{form}/", form.removesuffix("/")):
            if not ("?" in url and is_home(spelling)) and (row := plan.find("old", spelling)):
                yield row


def _parameters(url: str) -> frozenset[str]:
    return frozenset(pair.partition("=")[0] for pair in url.partition("?")[2].split("&"))
