"""A page's candidates, as a person can choose among them."""

from newsmap.extract.dates.shown import ShownDate, shown_dates
from newsmap.extract.layout import Layout
from newsmap.extract.lines import Document
from newsmap.teach.sample import FetchedPage
from newsmap.teach.values import past_reading

_MOST = 9
_HIDDEN = "only in the page's source"
_BEFORE = 30  # Characters before a date, which say what it is.


def choices(page: FetchedPage, field: str) -> dict[str, str]:
    """Each value with what tells it from the others, the likeliest first."""
    own = {"headline": page.evidence.headlines, "image": page.evidence.images}.get(field, ())
    candidates = [*page.reading.candidates[field], *own]
    shown = {found.value: "" for found in candidates if found.is_shown or found.has("declared_and_shown")}
    if field == "published":
        layout = Layout(Document(page.tree, None))
        dates = reversed(shown_dates(layout, page.parser))
        shown = {past_reading(date.text, date.value, page.parser): _context(date, layout) for date in dates}
        candidates = [
            own for own in candidates if own.value in shown or (not own.is_shown and own.slot != "URL")
        ]
    values = [found.value for found in candidates if not found.has("of_a_teaser")] + list(shown)[::-1]
    readings = (
        (one, value) for value in values for one in (value.split("|") if field == "published" else [value])
    )
    return dict(list({one: shown.get(value, _HIDDEN) for one, value in readings}.items())[:_MOST])


def _context(date: ShownDate, layout: Layout) -> str:
    text = " ".join(line.text for line in layout.lines[date.line : date.line + 1])
    before = text.partition(date.text)[0] if date.text else ""
    if not before and date.line and len(above := layout.lines[date.line - 1].text) < _BEFORE:
        before = f"{above} "
    cut = before if len(before) <= _BEFORE else f"…{before[-_BEFORE:]}"
    return f"“{cut}{date.text or text[: 2 * _BEFORE]}”"
