"""From the URLs of two sites to a move for each old one, and the findings that need a person."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from newsmap.redirects.addresses import address
from newsmap.redirects.belongings import choose_actions, follow_pages
from newsmap.redirects.candidates import MOST_URLS, find_candidates
from newsmap.redirects.findings import Content, Finding, losses
from newsmap.redirects.lists import pair_lists
from newsmap.redirects.matching import pair_articles, pair_pages
from newsmap.redirects.plan import STANDS_FOR_ANOTHER, UNKNOWN, Plan
from newsmap.redirects.review import Choice, Decision
from newsmap_pipelines.clock import parse_time
from newsmap_pipelines.store.archive.catalog import Entry

CONTENT = "{0}.published, {0}.image, {0}.length, {0}.has_text"
_UNPAIRED = "old.id NOT IN (SELECT id FROM moves)"


def compare(plan: Plan, old_site: str, new_site: str, decisions: Iterable[Decision] = ()) -> None:
    pair_articles(plan)
    pair_lists(plan, old_site, new_site)
    pair_pages(plan)
    for decision in decisions:
        _apply(plan, decision)
    follow_pages(plan, new_site)
    choose_actions(plan)
    _explain_unpaired(plan)
    taken = (Finding.ADDRESS_TAKEN.value, "another page has the old URL, so the map leaves it alone")
    plan.execute("INSERT INTO findings SELECT id, ?, ?, NULL FROM moves WHERE action = 'taken'", taken)
    plan.execute_many("INSERT INTO findings VALUES (?, ?, ?, NULL)", _losses(plan))
    plan.drop_accepted_findings()


def content_of(columns: Sequence[Any]) -> Content:
    published, image, length, has_text = columns
    return Content(published and parse_time(published), image, length, bool(has_text))


def _apply(plan: Plan, decision: Decision) -> None:
    old = row["id"] if (row := plan.find("old", decision.url)) else plan.add_old(Entry(decision.url, UNKNOWN))
    plan.note_spelling(decision.url)
    if decision.text == Choice.OK:
        plan.execute("INSERT OR IGNORE INTO accepted VALUES (?, ?)", (old, decision.finding))
        return
    target = None if decision.text == Choice.GONE else decision.text
    plan.execute("REPLACE INTO decisions VALUES (?, ?, ?)", (old, str(decision.text), decision.finding))
    plan.execute(
        "REPLACE INTO moves VALUES (?, (SELECT id FROM new WHERE address = ?), ?, 'decision', NULL)",
        (old, target and address(target), target),
    )


def _explain_unpaired(plan: Plan) -> None:
    plan.execute(
        f"""INSERT INTO findings SELECT old.id, ?, 'it belongs to ' || page.url, NULL
        FROM old JOIN old AS page ON page.address = old.parent
        WHERE {_UNPAIRED} AND page.id NOT IN (SELECT id FROM moves)
        AND page.kind NOT IN {STANDS_FOR_ANOTHER}""",
        (Finding.WAITING.value,),
    )
    plan.execute(
        f"""INSERT INTO findings SELECT id,
            CASE WHEN kind = '{UNKNOWN}' AND title IS NULL THEN ? WHEN kind = 'unread' THEN ? ELSE ? END,
            coalesce(title, ''), NULL
        FROM old WHERE {_UNPAIRED} AND id NOT IN (SELECT id FROM findings)""",
        (Finding.UNLINKED.value, Finding.UNREAD.value, Finding.MISSING.value),
    )
    query = "SELECT id FROM findings JOIN old USING (id) WHERE name != ? ORDER BY clicks DESC, id LIMIT ?"
    most_clicked = [each for (each,) in plan.execute(query, (Finding.WAITING.value, MOST_URLS))]
    for old, (urls, is_close) in find_candidates(plan, most_clicked):
        plan.execute("UPDATE findings SET candidates = ? WHERE id = ?", (" ".join(urls), old))
        if is_close:
            change = (Finding.AMBIGUOUS.value, f"it may be {' or '.join(urls)}", old)
            plan.execute("UPDATE findings SET name = ?, detail = ? WHERE id = ?", change)


def _losses(plan: Plan) -> Iterator[tuple[int, str, str]]:
    """A static page may well get a new text, and so may a target that a person chose."""
    rows = plan.execute(
        f"""SELECT old.id, {CONTENT.format("old")}, {CONTENT.format("new")}
        FROM old JOIN moves USING (id) JOIN new ON new.id = partner
        WHERE old.kind = 'article' AND old.id NOT IN (SELECT id FROM decisions)"""
    )
    for row in rows:
        for finding, detail in losses(content_of(row[1:5]), content_of(row[5:])):
            yield row[0], finding.value, detail
