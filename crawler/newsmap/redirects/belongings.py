"""The URLs that go where their page goes: its feed, its lead image, its copies and its earlier URLs."""

from newsmap.redirects.plan import STANDS_FOR_ANOTHER, Plan
from newsmap_pipelines.urls import path_and_query

# A page may name several feeds, and names its own first.
_FIRST_FEEDS = "SELECT min(id) AS id, parent FROM {} WHERE kind = 'feed' AND parent NOT NULL GROUP BY parent"


def follow_pages(plan: Plan, new_site: str) -> None:
    _leave_own_sitemaps(plan, new_site)
    plan.add_moves(
        """SELECT old.id, new.id, 'path' FROM old JOIN new USING (address)
        WHERE (old.kind = new.kind AND old.kind IN ('feed', 'sitemap'))
        OR (old.kind IN ('unknown', 'unread') AND new.kind != 'redirect')
        OR (old.kind IN ('image', 'file') AND new.kind IN ('image', 'file', 'copy'))"""
    )
    plan.add_moves(
        """SELECT id, (SELECT min(id) FROM new WHERE kind = 'sitemap'), 'sitemap' FROM old
        WHERE kind = 'sitemap'"""
    )
    _follow_with_images(plan)
    plan.add_moves(
        f"""SELECT feed.id, partner.id, 'feed of its page' FROM ({_FIRST_FEEDS.format("old")}) AS feed
        JOIN old AS page ON page.address = feed.parent JOIN moves ON moves.id = page.id
        JOIN new ON new.id = moves.partner
        JOIN ({_FIRST_FEEDS.format("new")}) AS partner ON partner.parent = new.address"""
    )
    # An article's feed has its comments, which the article shows too.
    _follow_parent(plan, "child.kind = 'feed' AND page.kind IN ('article', 'page')", "its page")
    _follow_parent(plan, "child.kind IN ('feed', 'image') AND moves.target IS NULL", "its page")
    _follow_parent(plan, f"child.kind IN {STANDS_FOR_ANOTHER}", "its page")


def _leave_own_sitemaps(plan: Plan, new_site: str) -> None:
    """A redirect would hide the sitemaps that newsmap writes for the new site."""
    for old, url in plan.execute("SELECT id, url FROM old WHERE kind = 'sitemap'").fetchall():
        if (path := path_and_query(url)) in ("/sitemap.xml", "/news-sitemap.xml"):
            query = "INSERT OR IGNORE INTO moves VALUES (?, NULL, ?, 'path', NULL)"
            plan.execute(query, (old, new_site + path))


def _follow_with_images(plan: Plan) -> None:
    """A picture that several articles had is paired only if they all have the same one now."""
    plan.execute(
        """INSERT OR IGNORE INTO moves SELECT picture.id, NULL, max(new.image), 'image of its article', NULL
        FROM old JOIN moves USING (id) JOIN new ON new.id = partner
        JOIN old AS picture ON picture.address = old.image_address AND picture.kind = 'image'
        WHERE new.image NOT NULL AND (matched_by != 'decision' OR new.title IS old.title)
        GROUP BY picture.id HAVING min(new.image) = max(new.image)"""
    )


def _follow_parent(plan: Plan, condition: str, name: str) -> None:
    plan.execute(
        f"""INSERT OR IGNORE INTO moves SELECT child.id, partner, target, ?, NULL FROM old AS child
        JOIN old AS page ON page.address = child.parent JOIN moves ON moves.id = page.id WHERE {condition}""",
        (name,),
    )


def choose_actions(plan: Plan) -> None:
    """A rule for a URL that the new site uses would hide the page there. Its own redirects hide nothing."""
    plan.execute(
        f"""UPDATE moves SET action = (
            SELECT CASE
                WHEN address(target) = old.address THEN 'unchanged'
                WHEN new.id IS NULL OR new.kind = 'redirect' THEN iif(target IS NULL, 'gone', 'redirect')
                WHEN new.kind = 'copy' AND new.parent = address(target)
                    THEN iif(old.kind IN {STANDS_FOR_ANOTHER}, 'unchanged', 'redirect')
                ELSE 'taken'
            END FROM old LEFT JOIN new USING (address) WHERE old.id = moves.id
        )"""
    )
