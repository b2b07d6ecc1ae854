"""What the pages of one site have in common."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import chain

from pydantic import Field

from newsmap.site_model.evidence import NAME_RULES, Evidence, Rule, StoredModel, Trait
from newsmap.site_model.learning import learn_model
from newsmap.site_model.mentions import Mentions
from newsmap.site_model.model import SiteModel
from newsmap.site_model.sample import SamplePage, most
from newsmap.site_model.time_zones import PossibleZones, closeness, local_times, possible_zones
from newsmap.site_model.titles import key, parts, splits, without_parentheses
from newsmap.site_model.url_pattern import first_folder, is_home
from newsmap_pipelines.languages import google_code
from newsmap_pipelines.reasons import Reason

_REPEATS = 3  # On this many different stories, a value may belong to the site and not to a story.
_ORDER_AGREEMENT = 0.9  # A few pages may quote a date in the other order.
_TITLE_SHARE = 0.6  # Fewer titles share a section's name than the site's.
_IMAGE_SHARE = 0.05  # On a large site, a few stories on one subject may share a photograph.
_MAX_AFFIXES = 4  # Enough for the site's name and a section's, alone and together.


class SiteProfile(StoredModel):
    name: str | None = None
    editions: dict[str, str] = Field(default={})
    """The name of each edition, if they differ."""
    language: str | None = None
    affixes: tuple[str, ...] = ()
    """What the site puts before or after the headline in its titles."""
    default_images: tuple[str, ...] = ()
    zones: tuple[str, ...] = ()
    """The time zones that fit all that the site shows."""
    day_first: bool | None = None
    model: SiteModel = SiteModel()
    mentions: dict[str, Mentions] = Field(default={}, exclude=True)
    """Those of the pages that it was learned from. The state keeps them with each page instead."""

    def edition_of(self, page: Evidence) -> str | None:
        return self.editions.get(_edition(page))

    @property
    def timezone(self) -> tzinfo | None:
        return PossibleZones(self.zones) if self.zones else None


def learn_profile(sample: Sequence[SamplePage], without_greeting: Callable[[str], str]) -> SiteProfile:
    """`without_greeting` takes words such as "Home" and "Welcome to" out of a part of a title."""
    model = learn_model(sample)
    pages = list(map(model.revise, sample))
    feed_times = {page.evidence.url: model.feed_time(page) for page in sample}
    possible = (page for page in pages if page.page_type.reason in (None, Reason.NO_DATE))
    stories = list({page.fingerprint or page.url: page for page in possible}.values())
    affixes = _affixes(pages)
    orders = Counter(page.day_first for page in pages if page.day_first is not None)
    orders.update(order for page in stories for order in _order_by_feed(page, feed_times[page.url]))
    usual = [order for order, count in orders.items() if count >= _ORDER_AGREEMENT * orders.total()]
    times = [each for page in stories for each in local_times(page.dates, feed_times[page.url])]
    return SiteProfile(
        name=_name(pages, affixes, _own_names(sample), without_greeting),
        editions=_editions(sample, pages, without_greeting),
        language=_commonest(page.languages[0].value for page in pages if page.languages),
        affixes=affixes,
        default_images=_default_images(pages, stories),
        zones=possible_zones(times),
        day_first=usual[0] if usual else None,
        model=model,
        mentions={page.evidence.url: page.mentions for page in sample},
    )


def _edition(page: Evidence) -> str:
    """Its first folder if that is named for its language, such as `/en-gb/`, or else its language."""
    language, folder = page.languages[0].value if page.languages else "", first_folder(page.url)
    return f"/{folder}/" if language and google_code(folder) == language else language


def _editions(
    sample: Sequence[SamplePage], pages: list[Evidence], without_greeting: Callable[[str], str]
) -> dict[str, str]:
    groups = defaultdict(list)
    for page, revised in zip(sample, pages, strict=True):
        groups[_edition(revised)].append((page, revised))
    names = {}
    for edition, group in groups.items() if len(groups) > 1 else ():
        own = [revised for _, revised in group]
        name = _name(own, _affixes(own), _own_names([page for page, _ in group]), without_greeting)
        is_declared = any(
            each.value == name and each.rule != Rule.PUBLISHER for page in own for each in page.names
        )
        if (
            name
            and (len(own) > 1 or is_declared or edition.startswith("/"))
            and any(page.page_type.reason in (None, Reason.NO_DATE) for page in own)
        ):
            names[edition] = name
    return names if len(set(map(key, names.values()))) > 1 else {}


def _order_by_feed(page: Evidence, feed_time: datetime | None) -> Iterator[bool]:
    """Whether the day comes first, if the feed tells which of two readings of a date is meant."""
    for each in page.dates[:1] if feed_time else ():
        fits = [feed_time and closeness(value, feed_time.isoformat()) > 0 for value in each.value.split("|")]
        if len(fits) == 2 and fits[0] != fits[1]:
            yield bool(fits[0])


def _own_names(sample: Sequence[SamplePage]) -> set[str]:
    """The keys of what the site's feeds and its links to the home page call it."""
    names = {name for page in sample for name in (*page.mentions.feed_names, *page.outline.home_links)}
    return {key(part) for name in names for part in (name, *parts(name))}


def _commonest(values: Iterable[str]) -> str | None:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def _name(
    pages: list[Evidence],
    affixes: tuple[str, ...],
    own_names: Collection[str],
    without_greeting: Callable[[str], str],
) -> str | None:
    homes = [page for page in pages if is_home(page.url)]
    names = [
        _commonest(value for page in group for rule, value in page.names if rule == wanted)
        for wanted in NAME_RULES
        for group in (homes, pages)
    ]
    in_titles = [each for each in affixes if len(parts(each)) == 1]
    # Markup may still name the CMS's default, or the company behind the paper.
    if shown := [each for each in in_titles if key(each) in own_names]:
        names = [
            each
            for each in names
            if each and (key(each) in key(shown[0]) or key(shown[0]) in key(each) or key(each) in own_names)
        ]
    names += shown + in_titles
    names = [next((part for part in parts(each) if part in in_titles), each) for each in names if each]
    names += [without_greeting(part) for page in homes for part in parts(page.title)]
    titles = Counter(page.title for page in pages if page.title)
    usual = (title for title, count in titles.items() if count >= _REPEATS and most(count, len(pages)))
    names += [title for title in usual if len(parts(title)) == 1 and not _heads_all(title, pages)]
    return next((name for each in names if each and (name := without_parentheses(each))), None)


def _affixes(pages: list[Evidence]) -> tuple[str, ...]:
    """The starts and ends that most titles share, the commonest first."""
    titles = {page.title for page in pages if page.title}
    are_many = len(titles) > 2 * _REPEATS
    counts: Counter[str] = Counter()
    for title in titles:
        # Headlines have colons of their own, so a few titles prove nothing about what stands before one.
        sides = [(before, after) for before, mark, after in splits(title) if mark != ":" or are_many]
        counts.update({title, *chain.from_iterable(sides)})
    enough = max(2, _TITLE_SHARE * len(titles))
    shared = [text for text, count in counts.items() if count >= enough and key(text)]
    own = [text for text in shared if not _heads_all(text, pages)]
    return tuple(sorted(own, key=lambda text: (-counts[text], -len(text), text))[:_MAX_AFFIXES])


def _heads_all(text: str, pages: list[Evidence]) -> bool:
    """Whether the titles share `text` only because they are of one story's pages."""
    sharing = [page for page in pages if text in page.title]
    return all(
        page.headlines and page.headlines[0].value == text and not is_home(page.url) for page in sharing
    )


def _default_images(pages: list[Evidence], stories: list[Evidence]) -> tuple[str, ...]:
    """Logos, and pictures that are used for many stories. A photograph that a story shows is its own."""
    # A copy or a list of whole posts shows the picture again.
    by_headline = {
        page.headlines[0].value if page.headlines else page.url: page for page in stories if page.dates
    }
    uses = Counter(
        each.value for page in by_headline.values() for each in page.images if not each.has(Trait.OWN_IMAGE)
    )
    others = (page for page in pages if page.page_type.reason in (Reason.LISTING, Reason.NOT_ARTICLE))
    on_others = {each.value for page in others for each in page.images}
    many = max(_REPEATS, _IMAGE_SHARE * len(stories))
    shared = {image for image, count in uses.items() if count >= (2 if image in on_others else many)}
    return tuple(sorted(shared.union(*(page.logos for page in pages))))
