"""Noticing that a site has begun to give one page for every URL, such as a maintenance page."""

from newsmap.discovery.responses import PageResult
from newsmap_pipelines.store.archive.pages import QueuedPage

SUSPICIOUS = 8  # Equal pages in a row. The copies of one story are seldom so many.


class SamePages:
    """The latest pages that were all alike, and the last story before them."""

    def __init__(self) -> None:
        self.pages: list[QueuedPage] = []
        self.control: str | None = None
        self._last_story: tuple[str | None, object] = (None, None)
        self._content: object = None
        self._repeated: set[int] = set()

    def add(self, page: QueuedPage, result: PageResult, *, is_story: bool) -> None:
        if (content := _content(result)) is None:
            return
        if content != self._content:
            url, its_content = self._last_story
            # A story that was like this before, such as a daily column, proves nothing.
            self.pages, self._content, self.control = [], content, None if its_content == content else url
        self.pages.append(page)
        self._last_story = (page.url, content) if is_story else self._last_story

    def is_suspicious(self, *, at_end: bool) -> bool:
        return self.control is not None and len(self.pages) >= (2 if at_end else SUSPICIOUS)

    def to_repeat(self) -> list[QueuedPage]:
        """Suspicious pages are requested once more, since a short outage may end before it is checked."""
        if not self.is_suspicious(at_end=False):
            return []
        pages = [page for page in self.pages if page.id not in self._repeated]
        self._repeated.update(page.id for page in pages)
        return pages

    def is_wall(self, control: PageResult) -> bool:
        """Whether the story has turned into the same page. If not, these pages are never doubted again."""
        self.control = None
        return _content(control) == self._content


def _content(result: PageResult) -> object:
    """A wall may keep each story's title and metadata, and shows the same heading."""
    if result.evidence:
        return [text.value for text in result.evidence.headlines if text.is_shown] or [result.evidence.title]
    return (
        (result.reason, result.detail.partition("?")[0])
        if result.status and result.status < 400 and not result.source
        else None
    )
