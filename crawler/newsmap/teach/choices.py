"""A page's candidates, as a person can choose among them."""

from newsmap.evidence.page import Candidate
from newsmap.extract.lines import Document
from newsmap.teach.sample import FetchedPage

_MOST = 9
_CONTEXT = 70
_LABEL = 25  # A short line above a date says what it is.


def choices(page: FetchedPage, field: str) -> dict[str, str]:
    """Each value with what tells it from the others, the likeliest first."""
    lines = [line.text for line in Document(page.tree, None).lines]
    own = {
        "headline": page.evidence.headlines,
        "published": page.evidence.dates,
        "image": page.evidence.images,
    }
    on_the_page = (
        found for found in (*page.reading.candidates[field], *own[field]) if _is_on_the_page(found)
    )
    contexts: dict[str, str] = {}
    for found in on_the_page:
        for value in found.value.split("|") if field == "published" else [found.value]:
            context = _context(found, lines) if field == "published" else "not shown" * (not found.is_shown)
            if value not in contexts or (found.is_shown and not contexts[value].startswith("“")):
                contexts[value] = context
    return dict(list(contexts.items())[:_MOST])


def _is_on_the_page(found: Candidate) -> bool:
    return not found.has("of_a_teaser") and found.slot != "URL"


def _context(date: Candidate, lines: list[str]) -> str:
    if not 0 <= date.line < len(lines):
        return date.label
    above = lines[date.line - 1] if date.line and lines[date.line][0].isdigit() else ""
    text = f"{above} {lines[date.line]}" if 0 < len(above) < _LABEL else lines[date.line]
    return f"“{text[:_CONTEXT]}{'…' * (len(text) > _CONTEXT)}”"
