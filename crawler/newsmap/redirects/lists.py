"""Pairing sections, tags, authors and feeds, by their titles and by the articles that they hold."""

import sqlite3

from newsmap.archive.traps import MOST_LISTS
from newsmap.redirects.plan import Plan

_FEW = 3  # Fewer articles may stand together in two lists by chance.
_MOST = 0.5  # Of the shorter list's articles. With the same title, that is enough.
_NEARLY_ALL = 0.8  # Of the articles in either list, whatever their titles.


def pair_lists(plan: Plan, old_site: str, new_site: str) -> None:
    _pair_homes(plan, old_site, new_site)
    _count_overlaps(plan)
    same_title = f"(has_title OR has_name) AND shared >= {_MOST} * shorter AND kind = 'list'"
    _pair_with_best(plan, "title+articles", same_title)
    is_free = "NOT EXISTS (SELECT 1 FROM moves WHERE partner = overlaps.new)"
    _pair_with_best(plan, "articles", f"likeness >= {_NEARLY_ALL} AND shared >= {_FEW} AND {is_free}")
    for name, columns in (("title+path", "headline, path"), ("title", "headline")):
        plan.add_moves(
            f"""SELECT old, new, ? FROM (
                SELECT max(id) AS old, -min(id) AS new FROM features WHERE kind = 'list' AND headline NOT NULL
                GROUP BY {columns} HAVING count(*) = 2 AND min(id) < 0 AND max(id) > 0
            ) AS pair
            WHERE (SELECT count(*) FROM sizes WHERE list IN (pair.old, -pair.new) AND size >= {_FEW}) < 2
            OR EXISTS (SELECT 1 FROM overlaps WHERE overlaps.old = pair.old AND overlaps.new = pair.new)""",
            name,
        )


def _pair_homes(plan: Plan, old_site: str, new_site: str) -> None:
    """Afterwards they have no features, so that no other page is paired with them."""
    old, new = _home(plan, "old", old_site), _home(plan, "new", new_site)
    if old:
        partner = (new["id"], new["url"]) if new else (None, f"{new_site}/")
        plan.execute("REPLACE INTO moves VALUES (?, ?, ?, 'home', NULL)", (old["id"], *partner))
    plan.execute("DELETE FROM features WHERE id IN (?, -?)", (old and old["id"], new and new["id"]))


def _home(plan: Plan, side: str, site: str) -> sqlite3.Row | None:
    row = plan.find(side, f"{site}/")
    if row and row["kind"] == "redirect":
        row = plan.execute(f"SELECT * FROM {side} WHERE address = ?", (row["parent"],)).fetchone()
    return row


def _count_overlaps(plan: Plan) -> None:
    """Only paired articles count, each under its new id. A list's later pages add theirs to it."""
    plan.execute(
        "CREATE TABLE held (article INTEGER, list INTEGER, PRIMARY KEY (article, list)) WITHOUT ROWID"
    )
    for side, sign, partner in (("old", 1, "id"), ("new", -1, "partner")):
        plan.execute(
            f"""INSERT OR IGNORE INTO held SELECT moves.partner, features.id FROM members
            JOIN {side} AS page ON page.id = {sign} * members.list
            JOIN {side} AS first ON first.address = iif(page.kind = 'copy', page.parent, page.address)
            JOIN features ON features.id = {sign} * first.id AND features.kind IN ('list', 'feed')
            JOIN {side} AS article ON article.address = members.address AND article.kind = 'article'
            JOIN moves ON moves.{partner} = article.id WHERE {sign} * members.list > 0 ORDER BY 1, 2"""
        )
    # A sidebar shows its articles on every list, or on all of a small site's.
    plan.execute(
        f"""DELETE FROM held WHERE article IN (
            SELECT article FROM held JOIN features ON id = list AND kind = 'list' GROUP BY article, list > 0
            HAVING count(*) > {MOST_LISTS} OR count(*) >= max({_FEW}, iif(list > 0, ?1, ?2))
        )""",
        [plan.number(f"SELECT count(*) FROM features WHERE kind = 'list' AND id {is_} 0") for is_ in "><"],
    )
    plan.execute("CREATE TABLE sizes (list INTEGER PRIMARY KEY, size INTEGER)")
    plan.execute("INSERT INTO sizes SELECT list, count(*) FROM held GROUP BY 1")
    plan.execute(
        """CREATE TABLE overlaps AS SELECT pair.old, -pair.new AS new, one.kind, shared,
            min(first.size, second.size) AS shorter,
            1.0 * shared / (first.size + second.size - shared) AS likeness,
            one.headline = other.headline AS has_title, one.name = other.name AS has_name
        FROM (
            SELECT old.list AS old, new.list AS new, count(*) AS shared
            FROM held AS old JOIN held AS new USING (article)
            WHERE old.list > 0 AND new.list < 0 GROUP BY 1, 2
        ) AS pair
        JOIN sizes AS first ON first.list = pair.old JOIN sizes AS second ON second.list = pair.new
        JOIN features AS one ON one.id = pair.old JOIN features AS other ON other.id = pair.new
        WHERE one.kind = other.kind"""
    )
    plan.execute("CREATE INDEX overlaps_by_list ON overlaps (old, new)")


def _pair_with_best(plan: Plan, name: str, condition: str) -> None:
    """Of the new lists that meet `condition`, one must be more like the old list than all others."""
    plan.add_moves(
        f"""SELECT old, max(new), ? FROM (
            SELECT old, new, rank() OVER (PARTITION BY old ORDER BY likeness DESC) AS place
            FROM overlaps WHERE {condition}
        ) WHERE place = 1 GROUP BY old HAVING count(*) = 1""",
        name,
    )
