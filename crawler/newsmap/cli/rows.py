"""Tables and labelled rows on the terminal, in which a site's text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table
from rich.text import Text

from newsmap.cli.terminal import printable, stdout

if TYPE_CHECKING:
    from newsmap.diagnose.explanation import Value


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    columns = (Column(heading, overflow="fold") for heading in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, header_style="dim", show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    stdout.print(f"\n{printable(title)}", style="bold")
    stdout.print(table, soft_wrap=False)


def print_row(label: str, value: str, remark: str | None = None) -> None:
    aside = f"  ({printable(remark)})" if remark else ""
    stdout.print(Text.assemble((f"  {label:<12}", "bold"), printable(value), (aside, "dim")))


def print_fields(fields: Mapping[str, "Value"]) -> None:
    """A page's values, each with the rule behind it."""
    for name, each in fields.items():
        text = each.value.isoformat() if isinstance(each.value, date) else each.value
        print_row(name.capitalize(), text or "none", each.source)
