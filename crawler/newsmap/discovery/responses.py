"""From an answer to what its page says."""

from newsmap.extract import Evidence, Page, ReadingSettings, Unreadable, gather, parse
from newsmap.fetch.requests import FetchResult
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.reasons import Reason


def examine(answer: FetchResult, settings: ReadingSettings) -> tuple[Page, Evidence]:
    """Raises `Unreadable` if there is no page, or if it trips a rule: one page must not cost the others."""
    try:
        page = parse(
            answer.body, answer.url, headers=answer.headers, fetched_at=answer.at, encoding=settings.encoding
        )
        return page, gather(page, settings)
    except (Unreadable, UsageError):
        raise
    except Exception as error:
        raise Unreadable(Reason.FAILED, f"reading it failed: {error!r}") from error
