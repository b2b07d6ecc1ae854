"""Choosing the URL patterns that make a page and those like it stories, or no stories."""

from collections.abc import Collection, Mapping
from statistics import median

from newsmap.discovery.url_patterns import family, has_url_of_a_list, shape
from newsmap.evidence.urls import NUMBER, first_folder
from newsmap.teach.patterns import exact_pattern, is_folder, series_of, shapes_of, starts_of, without
from newsmap.teach.sample import ALIKE, Sample, SitePage
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.urls import compile_pattern, first_match, is_marked_copy, origin

Pages = Collection[SitePage]
Worths = Mapping[SitePage, float]
"""What it is worth that a pattern matches each page. Those with 1 are like the example."""

_HARM = -4  # A page that a pattern turns wrongly outweighs so many that it turns rightly.
_TAUGHT, _LIKELY, _UNLIKELY = -1e6, 0.3, -0.1
_NEAR, _FAR = 0.7, 0.3  # Shares of the likeness that is usual among the example's neighbours.
_UNUSUAL = 1.5  # A pattern that cuts a name may fit by chance, so it must gain so much more.
_ANY_FOLDER = "re:^/[^/?&]+/"  # It will take in folders that do not exist yet, so its gain counts half.
_MOST_PATTERNS, _MOST_TRIES, _MOST_COMPARED = 12, 40, 40


class Inseparable(NewsmapError):
    def __init__(self, page: SitePage, other: SitePage) -> None:
        kind = "a story" if other.reading.article else "no story"
        self.cause = f"No URL pattern separates the pages like {page.url} from {other.url}, which is {kind}."
        if sections := [name for name in page.reading.sections if name not in other.reading.sections]:
            self.cause += f" If they are all in “{sections[-1]}”, add that to `exclude_sections`."
        super().__init__(f"{self.cause} To teach this one page alone, add --only.")


class KindLesson:
    """Finds `articles` and `not_articles` for an example. Where both match a URL, it is no story."""

    def __init__(self, page: SitePage, sample: Sample, *, is_story: bool) -> None:
        self._page, self._is_story, self._config = page, is_story, sample.config
        self._pages, self._like = list(sample.pages.values()), sample.likeness
        self._taught = {example.page: example.story is not False for example in self._config.examples}
        self._taught[page.path] = is_story
        self._stories = [other for other in self._pages if self._taught.get(other.path)]

    def settings(self, *, only: bool) -> dict[str, tuple[str, ...]]:
        exact, config = exact_pattern(self._page.url), self._config
        if not self._is_story:
            new = [exact] if only else self._cover(self._as_no_story())
            articles = tuple(pattern for pattern in config.articles if pattern != exact)
            kept = [pattern for pattern in config.not_articles if pattern != exact]
            return {"articles": articles, "not_articles": _joined(kept, new)}
        worths = {} if only else self._as_story()
        new = self._cover(worths) if worths else [exact]
        kept = [narrow for pattern in config.not_articles for narrow in self._narrowed(pattern, only=only)]
        taken_in = (page for page in worths if worths[page] < 0 and first_match(new, page.url))
        others = self._exceptions(list(filter(self._is_static, taken_in)), kept, worths)
        return {"articles": _joined(config.articles, new), "not_articles": _joined(kept, others)}

    def _is_static(self, page: SitePage) -> bool:
        """Whether a page that is unlike the example is surely no story. A numbered one may be a story."""
        is_taught, is_numbered = self._taught.get(page.path) is False, NUMBER.search(page.plain_path)
        return is_taught or page.is_in_a_menu or not (page.reading.published or is_numbered)

    def _as_story(self) -> Worths:
        page = self._page
        neighbours = (other for other in self._pages if family(other.url) == family(page.url))
        near = [self._like(other, page) for other in neighbours if other is not page]
        usual = median([like for like in near if like >= ALIKE / 2] or [2 * ALIKE])

        def worth(other: SitePage) -> float:
            if self._taught.get(other.path) is False:
                return _HARM
            like = 0 if other.is_in_a_menu and not page.is_in_a_menu else self._like(other, page) / usual
            if like >= _NEAR or other in self._stories:
                return 1
            if other.reading.article or other.standing:
                return _LIKELY if like >= _FAR else 0
            return _UNLIKELY if like >= _FAR else _HARM

        return {other: worth(other) for other in self._pages}

    def _as_no_story(self) -> Worths:
        page, level, stories = self._page, self._page.standing, self._surest_stories()
        some = stories[:: len(stories) // _MOST_COMPARED + 1]
        typical = max(some, key=lambda one: sum(self._like(one, story) for story in some), default=None)
        if typical and self._like(page, typical) >= 2 * ALIKE and not page.is_in_a_menu:
            return self._by_folder(stories, typical)

        def worth(other: SitePage) -> float:
            like, as_story = self._like(other, page), self._like(other, typical) if typical else 0
            if other in self._stories:
                return _TAUGHT
            is_lesser = typical is not None and other.standing < typical.standing
            may_be_news = other.reading.article and not (is_lesser or other.is_list or other.is_in_a_menu)
            if first_folder(other.url) != first_folder(page.url) and _is_listed_as_news(other):
                return _HARM  # The user has said nothing of that section.
            may_be_such_a_list = other.is_list >= page.is_list or family(other.url) == family(page.url)
            has_its_marks = other.is_in_a_menu >= page.is_in_a_menu and may_be_such_a_list
            is_nearer = like > as_story and like >= ALIKE / 2 and has_its_marks
            if other is page or (is_nearer and other.standing <= level):
                needs_it = other is page or other.reading.article or other.is_in_doubt("--story")
                return 1 if needs_it else _LIKELY
            if as_story >= ALIKE or other.standing > level:
                return _HARM
            return -1 if may_be_news else 0

        return {other: worth(other) for other in self._pages}

    def _surest_stories(self) -> list[SitePage]:
        """Those that the user or the site calls so, or else those that newsmap does."""
        page = self._page
        unlisted = (other for other in self._pages if page.is_list and not other.standing)
        lists = {other for other in unlisted if self._like(other, page) >= ALIKE}
        others = [other for other in self._pages if self._taught.get(other.path, True) and other not in lists]
        highest = max((other.standing for other in others), default=0)
        surest = [one for one in others if one.standing == highest and (highest or one.reading.article)]
        taught = [one for one in surest if any(self._like(one, story) >= ALIKE for story in self._stories)]
        return taught or surest

    def _by_folder(self, stories: Pages, typical: SitePage) -> Worths:
        """The worths for a page that looks like the stories: its kind is a folder that has few of them."""
        level = self._page.standing
        series = [pattern for pattern in series_of(self._page.url) if len(_matched(pattern, self._pages)) > 1]
        for pattern in (*filter(is_folder, starts_of(self._page.url)), *series):
            inside = _matched(pattern, self._pages)
            is_spared = any(other in self._stories or other.standing > level for other in inside)
            if 2 * len(_matched(pattern, stories)) < len(stories) and not is_spared:
                return dict.fromkeys(self._pages, _HARM) | dict.fromkeys(inside, 1)
        raise Inseparable(self._page, next(iter(self._stories), typical))

    def _cover(self, worths: Worths) -> list[str]:
        """A pattern for the example, and more for the pages like it in other parts of the site."""
        page, is_story = self._page, self._is_story
        found = [_best(page.url, worths, is_story=is_story)[1]]
        left = _unmatched(found[0], worths)
        turned = [other for other in left if left[other] == 1 and other.reading.article != is_story]
        turned = [other for other in turned if not (is_story and is_marked_copy(other.url))]
        for member in list({family(other.url): other for other in turned}.values())[:_MOST_TRIES]:
            if member in left and len(found) < _MOST_PATTERNS:
                gain, pattern = _best(member.url, left, is_story=is_story)
                if gain > (2 if is_story else 1):
                    found.append(pattern)
                    left = _unmatched(pattern, left)
        missed = [other for other in turned if other in left and shape(other.url) == shape(page.url)]
        rivals = [other for other in worths if worths[other] < 0 and shape(other.url) == shape(page.url)]
        if found[0] == exact_pattern(page.url) and len(missed) > 1 and rivals and not page.is_in_a_menu:
            raise Inseparable(page, rivals[0])
        return found

    def _exceptions(self, pages: Pages, kept: list[str], worths: Worths) -> list[str]:
        """Patterns for the `pages` that a story's pattern takes in, although they are none."""
        found: list[str] = []
        opposite = {other: float(other in pages) or (_TAUGHT if worths[other] > 0 else 0) for other in worths}
        for page in pages:
            if not first_match([*kept, *found], page.url) and len(found) < _MOST_TRIES:
                found.append(_best(page.url, opposite, is_story=False)[1])
        return found

    def _narrowed(self, pattern: str, *, only: bool) -> list[str]:
        """What takes the place of a pattern in `not_articles`, if it matches this story."""
        page = self._page
        if pattern == exact_pattern(page.url):
            return []
        if not first_match([pattern], page.url):
            return [pattern]
        if only:
            return [without(pattern, page.url)]
        paths = [example.page for example in self._config.examples if example.story is False]
        earlier = [url for path in paths if first_match([pattern], url := origin(page.url) + path)]
        if not earlier:
            advice = "Remove that pattern or, to take this one page out of it, add --only."
            raise NewsmapError(f"{page.url} matches `{pattern}` in `not_articles`. {advice}")
        inside = _matched(pattern, self._pages)
        worths = {other: _HARM if other.reading.article else float(other in inside) for other in self._pages}
        worths |= dict.fromkeys(self._stories, _TAUGHT)
        narrower = [_best(url, worths, is_story=False)[1] for url in earlier if url != page.url]
        is_only_the_examples = bool(narrower) and set(narrower) <= set(map(exact_pattern, earlier))
        return [without(pattern, page.url)] if is_only_the_examples else narrower


def _is_listed_as_news(page: SitePage) -> bool:
    is_dated_story = page.reading.article and page.reading.published is not None
    return is_dated_story and not page.is_in_a_menu and not has_url_of_a_list(page.evidence)


def _best(url: str, worths: Worths, *, is_story: bool) -> tuple[float, str]:
    """The gain and the pattern. A story's must take in no list, and the other kind no later story."""
    starts, shapes, exact = starts_of(url), shapes_of(url), exact_pattern(url)

    def gain(pattern: str) -> float:
        is_usual = pattern == exact or is_folder(pattern) or (is_story and pattern in shapes)
        total = sum(worths[page] for page in _matched(pattern, worths)) - (0 if is_usual else _UNUSUAL)
        return min(total, total / 2) if pattern.startswith(_ANY_FOLDER) else total

    ranked = [*shapes, *starts, exact] if is_story else [*starts, exact, *series_of(url), *shapes]
    return max(((gain(pattern), pattern) for pattern in ranked), key=lambda pair: round(pair[0], 6))


def _matched(pattern: str, pages: Pages) -> list[SitePage]:
    search = compile_pattern(pattern).search
    return [page for page in pages if search(page.plain_path)]


def _unmatched(pattern: str, worths: Worths) -> Worths:
    return {page: worth for page, worth in worths.items() if not first_match([pattern], page.url)}


def _joined(old: Collection[str], new: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))
