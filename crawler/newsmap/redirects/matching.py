"""Pairing the articles and the static pages of two sites.

Two pages are paired by something that they share and that no other page in either archive has. Being
the last one left is no such thing: the true partner may have been lost.
"""

from collections.abc import Sequence

from newsmap.redirects.plan import Plan

# From the surest to the weakest. Each is a set of `Features`.
_RULES: tuple[tuple[str, ...], ...] = (
    ("headline", "time", "path"),
    ("headline", "time"),
    ("headline", "time", "text"),
    ("headline", "time", "slug"),
    ("headline", "text"),
    ("time", "text"),
    ("time", "slug"),
    ("time", "path"),
    ("headline", "day"),
    ("headline", "path"),
)
# These also hold for next year's "Weather warning", or for another brief behind the same paywall notice.
_WEAK_RULES = (("day", "slug"), ("headline", "slug"), ("headline",), ("slug", "path"))


def pair_articles(plan: Plan) -> None:
    # A copy with noindex must not make its original doubtful, so the listed articles go first.
    scopes = ["kind = 'article' AND NOT is_closed"]
    if plan.number("SELECT count(*) FROM features WHERE kind = 'article' AND is_closed"):
        scopes.append("kind = 'article'")
    for scope in scopes:
        for rule in _RULES:
            _pair_by(plan, rule, scope)
    # A new template can change every digest. Where it has not, another text means another story.
    same_texts = """SELECT avg(old.text IS new.text) > 0.5 FROM moves JOIN features AS old USING (id)
        JOIN features AS new ON new.id = -partner WHERE old.text NOT NULL"""
    condition = "count(DISTINCT text) < 2" if plan.number(same_texts) else "TRUE"
    for scope in scopes:
        for rule in _WEAK_RULES:
            _pair_by(plan, rule, scope, condition)


def pair_pages(plan: Plan) -> None:
    """One site's static page may be a list or an article on the other, and so may an emptied article."""
    pages = "kind IN ('article', 'page', 'list')"
    not_both_articles = "min(kind = 'article') = 0"
    one_is_static = "max(kind = 'page')"
    for rule in (("headline", "path"), ("headline", "text"), ("headline", "name")):
        _pair_by(plan, rule, "kind = 'page'")
        _pair_by(plan, rule, pages, one_is_static)
    _pair_by(plan, ("headline",), "kind = 'page'")
    _pair_by(plan, ("headline",), f"{pages} AND day IS NULL", f"{one_is_static} AND {not_both_articles}")
    _pair_by(plan, ("headline", "slug"), pages, not_both_articles)
    # A number or a query may name another page on the new site. Words do not.
    _pair_by(plan, ("path",), f"{pages} AND name NOT NULL", f"{not_both_articles} AND max(day) IS NULL")
    _pair_by(plan, ("path",), "kind = 'file'")
    _pair_by(plan, ("path",), "kind = 'feed'")
    _pair_by(plan, ("name",), "kind = 'file'", "max(slug) NOT NULL AND count(DISTINCT text) < 2")


def _pair_by(plan: Plan, rule: Sequence[str], scope: str, condition: str = "TRUE") -> None:
    """Pair the unpaired pages that have the features of `rule` in common, and share them with no other."""
    scope += "".join(f" AND {feature} NOT NULL" for feature in rule)
    plan.add_moves(
        f"""SELECT old, new, ? FROM (
            SELECT max(id) AS old, -min(id) AS new FROM features WHERE {scope} AND {rule[0]} IN (
                SELECT {rule[0]} FROM features WHERE id > 0 AND {scope} AND id NOT IN (SELECT id FROM moves)
            )
            GROUP BY {", ".join(rule)} HAVING count(*) = 2 AND min(id) < 0 AND max(id) > 0 AND {condition}
        ) WHERE NOT EXISTS (SELECT 1 FROM moves WHERE partner = new)""",
        "+".join(rule),
    )
