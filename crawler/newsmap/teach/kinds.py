"""Choosing the URL patterns that make a page and those like it stories, or no stories."""

from collections.abc import Collection, Mapping
from statistics import median

from newsmap.discovery.url_patterns import family, is_index, shape
from newsmap.evidence.urls import NUMBER, first_folder
from newsmap.teach.likeness import ALIKE
from newsmap.teach.patterns import exact_pattern, is_folder, series_of, shapes_of, starts_of, without
from newsmap.teach.sample import Sample, SitePage
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.urls import compile_pattern, first_match, is_marked_copy

Pages = Collection[SitePage]
Worths = Mapping[SitePage, float]
"""What it is worth that a pattern matches each page. Those with 1 are like the example."""

_HARM = -4  # A page that a pattern turns wrongly outweighs so many that it turns rightly.
_TAUGHT, _LIKELY, _UNLIKELY = -1e6, 0.3, -0.1
_NEAR, _FAR = 0.7, 0.3  # Shares of the likeness that is usual among the example's neighbours.
_UNUSUAL = 1.5  # A pattern that cuts a name may fit by chance, so it must gain so much more.
_URLS_OF_LISTS = ("url_of_a_section", "url_of_a_calendar", "url_of_a_later_page")
_ANY_FOLDER = "re:^/[^/?&]+/"  # It will take in folders that do not exist yet, so its gain counts half.
_MOST_PATTERNS, _MOST_TRIES, _MOST_COMPARED = 12, 40, 40


class Inseparable(NewsmapError):
    def __init__(self, page: SitePage, other: SitePage) -> None:
        kind = "a story" if other.reading.article else "no story"
        self.cause = f"No URL pattern separates the pages like {page.url} from {other.url}, which is {kind}."
        if own := [name for name in page.reading.sections if name not in other.reading.sections]:
            self.cause += f" If they are all in “{own[-1]}”, add that to `exclude_sections`."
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
            kept = [pattern for pattern in config.not_articles if pattern != exact]
            return {"articles": articles, "not_articles": _joined(kept, new)}
        worths = {} if only else self._as_story()
        new = self._cover(self._page, worths) if worths else [exact]
        kept = [narrow for pattern in config.not_articles for narrow in self._narrowed(pattern, only=only)]
        static = [
            own for own in worths if worths[own] < 0 and first_match(new, own.url) and self._is_static(own)
        ]
        others = self._exceptions(static, kept, worths)
        return {"articles": _joined(config.articles, new), "not_articles": _joined(kept, others)}

    def _is_static(self, page: SitePage) -> bool:
        """Of a page that is unlike the example, and left out so far. A numbered one may be an odd story."""
        is_taught, is_numbered = self._taught.get(page.path) is False, NUMBER.search(page.plain_path)
        return is_taught or page.is_in_a_menu or not (page.reading.published or is_numbered)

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
            if self._taught.get(own.path) is False:
                return _HARM
            like = 0 if own.is_in_a_menu and not page.is_in_a_menu else self._like(own, page) / usual
            if like >= _NEAR or own in self._stories:
                return 1
            if own.reading.article or own.standing:
                return _LIKELY if like >= _FAR else 0
            return _UNLIKELY if like >= _FAR else _HARM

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
            is_lesser = typical is not None and own.standing < typical.standing
            may_be_news = own.reading.article and not (is_lesser or own.is_list or own.is_in_a_menu)
            if first_folder(own.url) != first_folder(page.url) and _is_listed_as_news(own):
                return _HARM  # The user has said nothing of that section.
            may_be_such_a_list = own.is_list >= page.is_list or family(own.url) == family(page.url)
            has_its_marks = own.is_in_a_menu >= page.is_in_a_menu and may_be_such_a_list
            is_nearer = like > as_story and like >= ALIKE / 2 and has_its_marks
            if own is page or (is_nearer and own.standing <= level):
                return 1 if own.reading.article or own is page else _LIKELY
            if as_story >= ALIKE or own.standing > level:
                return _HARM
            return -1 if may_be_news else 0

        return {own: worth(own) for own in self._pages}

    def _surest_stories(self) -> list[SitePage]:
        """Those that the user or the site calls so, or else those that newsmap does."""
        page = self._page
        lists = {
            own for own in self._pages if page.is_list and not own.standing and self._like(own, page) >= ALIKE
        }
        others = [own for own in self._pages if self._taught.get(own.path, True) and own not in lists]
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
                found += [pattern] if gain > (2 if self._is_story else 1) else []
                left = {own: worth for own, worth in left.items() if not first_match(found, own.url)}
        missed = [own for own in turned if own in left and shape(own.url) == shape(page.url)]
        rivals = [own for own in worths if worths[own] < 0 and shape(own.url) == shape(page.url)]
        if found[0] == exact_pattern(page.url) and len(missed) > 1 and rivals and not page.is_in_a_menu:
            raise Inseparable(page, rivals[0])
        return found

    def _exceptions(self, pages: Pages, kept: list[str], worths: Worths) -> list[str]:
        """Patterns for the `pages` that a story's pattern takes in, although they are none."""
        found: list[str] = []
        opposite = {own: float(own in pages) or (_TAUGHT if worths[own] > 0 else 0) for own in worths}
        for page in pages:
            if not first_match([*kept, *found], page.url) and len(found) < _MOST_TRIES:
                found.append(_best(page.url, opposite, is_story=False)[1])
        return found

    def _narrowed(self, pattern: str, *, only: bool) -> list[str]:
        """What takes the place of a pattern in `not_articles`, if it matches this story."""
        page = self._page
        if not first_match([pattern], page.url) or pattern == exact_pattern(page.url):
            return [] if pattern == exact_pattern(page.url) else [pattern]
        paths = [own.page for own in self._config.examples if own.story is False]
        earlier = [url for path in paths if first_match([pattern], url := page.origin + path)]
        if only:
            return [without(pattern, page.url)]
        if not earlier:
            advice = "Remove that pattern or, to take this one page out of it, add --only."
            raise NewsmapError(f"{page.url} matches `{pattern}` in `not_articles`. {advice}")
        inside = _matched(pattern, self._pages)
        worths = {own: _HARM if own.reading.article else float(own in inside) for own in self._pages}
        worths |= dict.fromkeys(self._stories, _TAUGHT)
        narrower = [_best(url, worths, is_story=False)[1] for url in earlier if url != page.url]
        is_only_the_examples = bool(narrower) and set(narrower) <= set(map(exact_pattern, earlier))
        return [without(pattern, page.url)] if is_only_the_examples else narrower


def _is_listed_as_news(page: SitePage) -> bool:
    has_url_of_a_list = is_index(page.url) or any(map(page.evidence.has, _URLS_OF_LISTS))
    return bool(page.reading.article and page.reading.published) and not (
        page.is_in_a_menu or has_url_of_a_list
    )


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


def _joined(old: Collection[str], new: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))
