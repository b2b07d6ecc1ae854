"""The rules, and their faults gathered into one finding for each."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.wording import counted

_SINGULAR = {"have": "has", "are": "is"}


class Rule(NamedTuple):
    name: str
    fix: str
    source: str
    """The URL of the page on which Google states it."""
    says: str = ""
    required: bool = False
    shows_markup: bool = False


class PageFault(NamedTuple):
    rule: str
    """Its key in rules.toml."""
    detail: str = ""


class NotChecked(NamedTuple):
    """What a rule gives in place of a fault that might be false."""

    subject: str
    why: str


class TemplateShare(NamedTuple):
    template: str
    stories: int
    of: int


@dataclass
class AuditFinding:
    rule: Rule
    summary: str
    details: dict[str, str]
    """By the URL of each page that has the fault."""
    templates: list[TemplateShare] = field(default_factory=list)
    """Where the fault is, unless all stories share one template or have the fault."""
    markup: str = ""
    """The JSON-LD that its first story should have."""


@cache
def rules() -> dict[str, Rule]:
    table = tomllib.loads(files(__package__).joinpath("rules.toml").read_text("utf-8"))
    return {
        key: Rule(**{"name": key, **values, "source": table["sources"][values["source"]]})
        for key, values in table["rules"].items()
    }


class StoryFaults:
    def __init__(self) -> None:
        self.templates: dict[str, str] = {}
        """That of each story, by its URL."""
        self._details: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._markup: dict[str, str] = {}
        self._not_checked: defaultdict[NotChecked, list[str]] = defaultdict(list)

    def add(self, url: str, template: str, faults: Iterable[PageFault | NotChecked], markup: str) -> None:
        self.templates[url] = template
        for fault in faults:
            if isinstance(fault, NotChecked):
                self._not_checked[fault].append(url)
                continue
            details = self._details[fault.rule]
            details[url] = "; ".join(filter(None, [details.get(url), fault.detail]))
            self._markup.setdefault(fault.rule, markup if rules()[fault.rule].shows_markup else "")

    def not_checked(self) -> Iterator[str]:
        for (subject, why), urls in self._not_checked.items():
            yield f"{subject} of {counted(len(urls), 'story', 'stories')}, such as {urls[0]}: {why}."

    def findings(self) -> Iterator[AuditFinding]:
        sizes, total = Counter(self.templates.values()), len(self.templates)
        for key, rule in rules().items():
            if details := self._details.get(key):
                verb, rest = rule.says.split(" ", 1)
                verb = _SINGULAR[verb] if len(details) == 1 else verb
                summary = f"{len(details):,} of {counted(total, 'story', 'stories')} {verb} {rest}"
                hit = Counter(self.templates[url] for url in details).most_common()
                shares = [TemplateShare(name, count, sizes[name]) for name, count in hit]
                is_partial = len(sizes) > 1 and len(details) < total
                yield AuditFinding(rule, summary, details, shares if is_partial else [], self._markup[key])


def sitemap_findings(faults: Iterable[Message]) -> Iterator[AuditFinding]:
    """One for each rule of `check` that a sitemap breaks."""
    kinds = defaultdict(list)
    for fault in faults:
        kinds[fault.rule, fault.severity].append(fault)
    for (name, severity), alike in kinds.items():
        is_error = severity is Severity.FAILURE
        rule = rules()["not-in-sitemap"]._replace(name=f"sitemap-{name}", fix=alike[0].fix, required=is_error)
        count = counted(len(alike), "error" if is_error else "warning")
        details = {fault.url or fault.file: f"{fault.text} ({fault.file}:{fault.line})" for fault in alike}
        yield AuditFinding(rule, f"The news sitemap has {count} of this kind: {alike[0].text}", details)


def worst_first(findings: Iterable[AuditFinding]) -> list[AuditFinding]:
    return sorted(findings, key=lambda finding: (not finding.rule.required, -len(finding.details)))
