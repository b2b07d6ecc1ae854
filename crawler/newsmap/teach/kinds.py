"""Choosing the URL patterns that make a page and those like it stories, or no stories."""

from collections.abc import Collection, Mapping
from statistics import median

from newsmap.discovery.url_patterns import family, shape
from newsmap.teach.likeness import ALIKE
from newsmap.teach.patterns import exact_pattern, is_folder, series_of, shapes_of, starts_of
from newsmap.teach.sample import Sample, SitePage
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.urls import compile_pattern, first_match, is_marked_copy

Pages = Collection[SitePage]
Worths = Mapping[SitePage, float]
"""What it is worth that a pattern matches each page. Those with 1 are like the example."""

_HARM = -4  # A page that a pattern turns wrongly outweighs so many that it turns rightly.
_TAUGHT = -1e6
_NEAR, _FAR = 0.7, 0.3  # Shares of the likeness that is usual among the example's neighbours.
_UNUSUAL = 1.5  # A pattern that cuts a name may fit by chance, so it must gain so much more.
_MOST_PATTERNS, _MOST_TRIES, _MOST_COMPARED = 12, 40, 40


class Inseparable(NewsmapError):
    def __init__(self, page: SitePage, other: SitePage) -> None:
        kind = "a story" if other.reading.article else "no story"
        self.cause = f"No URL pattern separates the pages like {page.url} from {other.url}, which is {kind}."
        super().__init__(f"{self.cause} To teach this one page alone, add --only.")


class KindLesson:
    """Where both `articles` and `not_articles` match a URL, it is no story."""

    def __init__(self, page: SitePage, sample: Sample, *, is_story: bool) -> None:
        self._page, self._is_story, self._config = page, is_story, sample.config
        self._pages, self._likeness = list(sample.pages.values()), sample.likeness
        self._taught = {own.page: own.story is not False for own in self._config.examples} | {
            page.path: is_story
        }
        self._stories = [own for own in self._pages if self._taught.get(own.path)]

    def settings(self, *, only: bool) -> dict[str, tuple[str, ...]]:
        exact, config = exact_pattern(self._page.url), self._config
        if not self._is_story:
            new = [exact] if only else self._cover(self._page, self._as_no_story())
            articles = tuple(pattern for pattern in config.articles if pattern != exact)
            return {"articles": articles, "not_articles": _joined(config.not_articles, new)}
        worths = {} if only else self._as_story()
        new = self._cover(self._page, worths) if worths else [exact]
        kept = [narrow for pattern in config.not_articles for narrow in self._narrowed(pattern)]
        unlike = (own for own in worths if worths[own] == _HARM and first_match(new, own.url))
        series = series_of(self._page.url)[:1]
        static = [
            own
            for own in unlike
            if own.is_in_a_menu or not (own.reading.published or first_match(series, own.url))
        ]
        others = self._exceptions(static, kept, worths)
        return {"articles": _joined(config.articles, new), "not_articles": _joined(kept, others)}

    def _like(self, one: SitePage, other: SitePage) -> float:
        return self._likeness.of(one.url, other.url)

    def _as_story(self) -> Worths:
        page = self._page
        near = [
            self._like(own, page)
            for own in self._pages
            if family(own.url) == family(page.url) and own is not page
        ]
        usual = median([like for like in near if like >= ALIKE / 2] or [2 * ALIKE])

        def worth(own: SitePage) -> float:
            like = self._like(own, page) / usual * (own.is_in_a_menu <= page.is_in_a_menu)
            if like >= _NEAR or own in self._stories:
                return 1
            if own.reading.article or own.standing:
                return 0.3 * (like >= _FAR)
            return -0.1 if like >= _FAR else _HARM

        return {own: worth(own) for own in self._pages}

    def _as_no_story(self) -> Worths:
        page, level, stories = self._page, self._page.standing, self._surest_stories()
        some = stories[:: len(stories) // _MOST_COMPARED + 1]
        typical = max(some, key=lambda one: sum(self._like(one, other) for other in some), default=None)
        if typical and self._like(page, typical) >= 2 * ALIKE and not page.is_in_a_menu:
            return self._by_folder(stories, typical)

        def worth(own: SitePage) -> float:
            like, as_story = self._like(own, page), self._like(own, typical) if typical else 0
            if own in self._stories:
                return _TAUGHT
            is_nearer = like > as_story and like >= ALIKE / 2 and own.is_in_a_menu >= page.is_in_a_menu
            if own is page or (is_nearer and own.standing <= level):
                return 1 if own.reading.article or own is page else 0.2
            if as_story >= ALIKE or own.standing > level:
                return _HARM
            return -1 * (own.reading.article and not (typical and own.standing < typical.standing))

        return {own: worth(own) for own in self._pages}

    def _surest_stories(self) -> list[SitePage]:
        """Those that the user or the site calls so, or else those that newsmap does."""
        page, evidence = self._page, self._page.evidence
        is_list = len(evidence.teaser_lines) > 1 or any(
            "many_alike" in date.features for date in evidence.dates
        )
        others = [own for own in self._pages if self._taught.get(own.path, True)]
        others = [
            own for own in others if not (is_list and self._like(own, page) >= ALIKE and not own.standing)
        ]
        highest = max((own.standing for own in others), default=0)
        surest = [own for own in others if own.standing == highest and (highest or own.reading.article)]
        taught = [own for own in surest if any(self._like(own, story) >= ALIKE for story in self._stories)]
        return taught or surest

    def _by_folder(self, stories: Pages, typical: SitePage) -> Worths:
        """The page looks like the stories, so its kind is a part of the site that has few of them."""
        level = self._page.standing
        series = [own for own in series_of(self._page.url) if len(_matched(own, self._pages)) > 1]
        for pattern in (*filter(is_folder, starts_of(self._page.url)), *series):
            inside = _matched(pattern, self._pages)
            is_spared = any(own in self._stories or own.standing > level for own in inside)
            if 2 * len(_matched(pattern, stories)) < len(stories) and not is_spared:
                return dict.fromkeys(self._pages, _HARM) | dict.fromkeys(inside, 1)
        raise Inseparable(self._page, next((own for own in self._stories), typical))

    def _cover(self, page: SitePage, worths: Worths) -> list[str]:
        """A pattern for `page`, and more for the pages like it in other parts of the site."""
        found = [_best(page.url, worths, is_story=self._is_story)[1]]
        left = {own: worth for own, worth in worths.items() if not first_match(found, own.url)}
        turned = [own for own in left if left[own] == 1 and own.reading.article != self._is_story]
        turned = [own for own in turned if not (self._is_story and is_marked_copy(own.url))]
        for member in list({family(own.url): own for own in turned}.values())[:_MOST_TRIES]:
            if member in left and len(found) < _MOST_PATTERNS:
                gain, pattern = _best(member.url, left, is_story=self._is_story)
                found += [pattern] * (gain > 1 + self._is_story)
                left = {own: worth for own, worth in left.items() if not first_match(found, own.url)}
        missed = [own for own in turned if own in left and shape(own.url) == shape(page.url)]
        if found[0] == exact_pattern(page.url) and len(missed) > 1 and not page.is_in_a_menu:
            for rival in (own for own in worths if worths[own] < 0 and shape(own.url) == shape(page.url)):
                raise Inseparable(page, rival)
        return found

    def _exceptions(self, pages: Pages, kept: list[str], worths: Worths) -> list[str]:
        """Patterns for the `pages` that a story's pattern takes in, although they are none."""
        found: list[str] = []
        opposite = {own: float(own in pages) or (_TAUGHT if worths[own] > 0 else 0) for own in worths}
        for page in pages:
            if not first_match([*kept, *found], page.url) and len(found) < _MOST_PATTERNS:
                found.append(_best(page.url, opposite, is_story=False)[1])
        return found

    def _narrowed(self, pattern: str) -> list[str]:
        """What takes the place of a pattern in `not_articles`, if it matches this story."""
        page = self._page
        if not first_match([pattern], page.url):
            return [pattern]
        paths = [own.page for own in self._config.examples if own.story is False]
        earlier = [url for path in paths if first_match([pattern], url := page.origin + path)]
        if not earlier and pattern != exact_pattern(page.url):
            raise NewsmapError(
                f"{page.url} matches `{pattern}` in `not_articles`. Remove or narrow that pattern."
            )
        inside = dict.fromkeys(_matched(pattern, self._pages), 1)
        worths = (
            {own: _HARM * own.reading.article for own in self._pages}
            | inside
            | dict.fromkeys(self._stories, _TAUGHT)
        )
        return [_best(url, worths, is_story=False)[1] for url in earlier if url != page.url]


def _best(url: str, worths: Worths, *, is_story: bool) -> tuple[float, str]:
    """The gain and the pattern. A story's must take in no list, and the other kind no later story."""
    starts, shapes, exact = starts_of(url), shapes_of(url), exact_pattern(url)

    def gain(pattern: str) -> float:
        is_usual = pattern == exact or is_folder(pattern) or (is_story and pattern in shapes)
        return sum(worths[page] for page in _matched(pattern, worths)) - _UNUSUAL * (not is_usual)

    ranked = [*shapes, *starts, exact] if is_story else [*starts, exact, *series_of(url), *shapes]
    return max(((gain(pattern), pattern) for pattern in ranked), key=lambda pair: round(pair[0], 6))


def _matched(pattern: str, pages: Pages) -> list[SitePage]:
    search = compile_pattern(pattern).search
    return [page for page in pages if search(page.plain_path)]


def _joined(old: Collection[str], new: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))
