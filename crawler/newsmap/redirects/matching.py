"""Pairing the articles of two archives.

Two articles are paired by something that they share and that no other article in either archive has. Being
the last one left is no such thing: the true partner may have been lost.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import unquote

from newsmap.redirects.maps import as_served
from newsmap.site_model import titles
from newsmap_pipelines.clock import SAME_TIME
from newsmap_pipelines.items import Article
from newsmap_pipelines.messages import Message, Severity
from newsmap_pipelines.urls import origin, path_and_query, site_key

# From the surest to the weakest. Each is a set of the features in `_Features`.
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
    ("day", "slug"),
)
# These also hold for next year's "Weather warning", or for another brief behind the same paywall notice.
_WEAK_RULES = (("headline", "slug"), ("headline",), ("slug", "path"))
_CANDIDATE_RULES = (("headline", "time"), ("headline", "day"), ("headline",), ("slug",), ("text",), ("time",))
_SHOWN_CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class Pair:
    old: Article
    new: Article
    matched_by: str

    @property
    def moved(self) -> bool:
        """A change of scheme or of `www.` alone is no move: one server rule does that for all pages."""
        return _url_key(self.old.url) != _url_key(self.new.url)


@dataclass(slots=True)
class Comparison:
    pairs: list[Pair] = field(default_factory=list)
    redirects: list[Pair] = field(default_factory=list)
    """The pairs that need a redirect and can have one."""
    unpaired: list[Article] = field(default_factory=list)
    findings: list[Message] = field(default_factory=list)


class _Features:
    __slots__ = ("article", "day", "headline", "partner", "path", "rule", "slug", "text", "time")

    def __init__(self, article: Article) -> None:
        self.article = article
        self.headline = titles.key(article.headline or "")
        # To the minute, because many templates show no seconds.
        self.time = article.published.timestamp() // 60 if isinstance(article.published, datetime) else None
        self.day = article.day
        self.path = path_and_query(article.url)
        self.slug = _slug(self.path)
        self.text = article.fingerprint
        self.partner: _Features | None = None
        self.rule: Sequence[str] = ()

    def key(self, rule: Sequence[str]) -> Hashable | None:
        values = tuple(getattr(self, feature) for feature in rule)
        return values if all(values) else None


def compare(old_articles: Iterable[Article], new_articles: Iterable[Article]) -> Comparison:
    old, new = [_Features(each) for each in old_articles], [_Features(each) for each in new_articles]
    _pair_up(old, new)
    result = Comparison(findings=list(_explain([each for each in old if not each.partner], new)))
    for each in old:
        if each.partner:
            result.pairs.append(Pair(each.article, each.partner.article, "+".join(each.rule)))
        else:
            result.unpaired.append(each.article)
    _choose_redirects(result, in_use=[each.article.url for each in new])
    result.findings += (finding for pair in result.pairs for finding in _changes(pair))
    return result


def _pair_up(old: list[_Features], new: list[_Features]) -> None:
    for rule in _RULES:
        for one, other in _unique_matches(rule, old, new):
            one.partner, other.partner, one.rule = other, one, rule
    # A new template can change every digest. Where it has not, another text means another story.
    same_text = [each.text == each.partner.text for each in old if each.partner and each.text]
    texts_survive = sum(same_text) > len(same_text) / 2
    for rule in _WEAK_RULES:
        for one, other in _unique_matches(rule, old, new):
            if not (texts_survive and one.text and other.text and one.text != other.text):
                one.partner, other.partner, one.rule = other, one, rule


def _unique_matches(
    rule: Sequence[str], old: list[_Features], new: list[_Features]
) -> Iterator[tuple[_Features, _Features]]:
    """The unpaired articles that have a value for `rule` in common, and share it with no other."""
    if not (wanted := {each.key(rule) for each in old if not each.partner} - {None}):
        return
    olds, news = _grouped(old, rule, wanted), _grouped(new, rule, wanted)
    for key, (other, *more) in news.items():
        if not more and not other.partner and len(olds[key]) == 1:
            yield olds[key][0], other


def _grouped(
    articles: Iterable[_Features], rule: Sequence[str], wanted: set[Hashable]
) -> dict[Hashable, list[_Features]]:
    groups = defaultdict(list)
    for each in articles:
        if (key := each.key(rule)) in wanted:
            groups[key].append(each)
    return groups


def _explain(unpaired: list[_Features], new: list[_Features]) -> Iterator[Message]:
    free = [each for each in new if not each.partner]
    alike = {
        rule: _grouped(free, rule, {each.key(rule) for each in unpaired} - {None})
        for rule in _CANDIDATE_RULES
    }
    for each in unpaired:
        if candidates := next((found for rule in alike if (found := alike[rule].get(each.key(rule)))), None):
            shown = " or ".join(other.article.url for other in candidates[:_SHOWN_CANDIDATES])
            more = len(candidates) - _SHOWN_CANDIDATES
            detail = f"it may be {shown}" + (f" or {more} more" if more > 0 else "")
            yield _finding("ambiguous", detail, each.article)
        else:
            yield _finding("missing", each.article.headline or "", each.article)


def _choose_redirects(result: Comparison, in_use: Iterable[str]) -> None:
    """A redirect from a URL that another article also has would hide that article."""
    moved = [pair for pair in result.pairs if pair.moved]
    claims = Counter(map(_url_key, (*in_use, *(pair.old.url for pair in moved))))
    for pair in moved:
        if claims[_url_key(pair.old.url)] == 1:
            result.redirects.append(pair)
        else:
            detail = "another article has the old URL, so the map leaves it alone"
            result.findings.append(_finding("address-taken", detail, pair.old, pair.new))


def _changes(pair: Pair) -> Iterator[Message]:
    old, new = pair.old, pair.new
    if isinstance(old.published, datetime) and isinstance(new.published, datetime):
        redated = abs(old.published - new.published) >= SAME_TIME
    else:
        redated = old.day is not None and old.day != new.day
    if redated:
        before, after = (each.published.isoformat() if each.published else "no date" for each in (old, new))
        yield _finding("re-dated", f"from {before} to {after}", old, new)
    if old.image and not new.image:
        yield _finding("image-lost", f"it had {old.image}", old, new)


def _finding(rule: str, text: str, old: Article, new: Article | None = None) -> Message:
    return Message(Severity.ATTENTION, text, rule=rule, url=old.url, new_url=new.url if new else None)


def _url_key(url: str) -> Hashable:
    return site_key(origin(url)), as_served(url)


def _slug(path: str) -> str:
    """The last part of a path that is made of words, less an extension and a long id."""
    for segment in reversed(unquote(path.partition("?")[0]).split("/")):
        words = re.split(r"[-_+,. ]+", re.sub(r"\.\w{2,5}$", "", segment))
        words = [word for word in words if word and not re.fullmatch(r"[a-z]{0,3}\d{5,}", word)]
        if sum(not word.isdecimal() for word in words) > 1:
            return "-".join(words).casefold()
    return ""
