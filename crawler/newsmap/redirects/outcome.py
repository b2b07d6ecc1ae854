"""A migration in numbers and rows, for the terminal, JSON, the tables and the report."""

from collections.abc import Iterator
from typing import NamedTuple

from newsmap.redirects.findings import Finding
from newsmap.redirects.plan import Plan


class Share(NamedTuple):
    urls: int
    clicks: int


class FindingRow(NamedTuple):
    finding: str
    old_url: str
    new_url: str | None
    detail: str
    clicks: int


class KindRow(NamedTuple):
    """The old URLs of one kind. Those with a finding count only as `at_risk`."""

    kind: str
    redirected: int
    unchanged: int
    gone: int
    at_risk: int


class Outcome:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.all = self._share("TRUE")
        self.at_risk = self._share("id IN (SELECT id FROM findings)")
        self.safe = Share(self.all.urls - self.at_risk.urls, self.all.clicks - self.at_risk.clicks)
        self.given_up = self._share(
            "id IN (SELECT id FROM moves WHERE action IN ('gone', 'taken') EXCEPT SELECT id FROM findings)"
        )
        self.articles = plan.number("SELECT count(*) FROM old WHERE kind = 'article'")
        self.paired = self._share(
            "kind = 'article' AND id IN (SELECT id FROM moves WHERE target NOT NULL)"
        ).urls
        self.redirects = plan.number("SELECT count(*) FROM moves WHERE action = 'redirect'")
        self.gone = plan.number("SELECT count(*) FROM moves WHERE action = 'gone'")
        query = "SELECT name, count(*), sum(clicks) FROM findings JOIN old USING (id) GROUP BY 1"
        counts = {name: Share(*share) for name, *share in plan.execute(query)}
        ranked = sorted((each for each in Finding if each in counts), key=lambda each: -counts[each].clicks)
        self.findings = {each: counts[each] for each in ranked}
        """Those with the most clicks first."""

    def rows(self, finding: Finding | None = None, limit: int = -1) -> Iterator[FindingRow]:
        query = """SELECT name, url, target, detail, clicks FROM findings JOIN old USING (id)
            LEFT JOIN moves USING (id) WHERE name = coalesce(?, name) ORDER BY clicks DESC, id LIMIT ?"""
        return map(FindingRow._make, self._plan.execute(query, (finding and finding.value, limit)))

    def urls(self, action: str) -> Iterator[tuple[str, str | None]]:
        query = "SELECT url, target FROM moves JOIN old USING (id) WHERE action = ? ORDER BY id"
        return map(tuple, self._plan.execute(query, (action,)))

    def kinds(self) -> list[KindRow]:
        query = """SELECT kind, sum(state = 'redirect'), sum(state = 'unchanged'),
                sum(state IN ('gone', 'taken')), sum(state = 'at risk')
            FROM (
                SELECT kind,
                    iif(id IN (SELECT id FROM findings), 'at risk', coalesce(action, 'redirect')) AS state
                FROM old LEFT JOIN moves USING (id)
            ) GROUP BY 1"""
        return list(map(KindRow._make, self._plan.execute(query)))

    def _share(self, condition: str) -> Share:
        query = f"SELECT count(*), coalesce(sum(clicks), 0) FROM old WHERE {condition}"
        return Share(*self._plan.execute(query).fetchone())
