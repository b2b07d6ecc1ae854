"""Changing settings in the user's file. Its comments, its order and its line ends stay."""

import os
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, MutableMapping, MutableSequence, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, cast

import tomlkit
from pydantic import BaseModel

from newsmap.config.sources import name_of, variable_for
from newsmap_pipelines.atomic import replace_text, temp_name
from newsmap_pipelines.errors import UsageError

_TABLE = re.compile(r"^(?:[ \t]*\n)*(?:[ \t]*#.*\n)*[ \t]*\[", re.M)


def plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """As TOML has them."""
    return {name: _plain(value) for name, value in settings.items()}


def as_text(settings: Mapping[str, Any]) -> str:
    return edited("", settings).strip()


def check_not_overruled(settings: Mapping[str, Any]) -> None:
    if variable := next(filter(os.environ.get, map(variable_for, settings)), None):
        raise UsageError(f"The variable {variable} would beat the file. Move its value there first.")


def save(file: Path, settings: Mapping[str, Any], site: str) -> None:
    """A new file also gets the site's URL."""
    try:
        file = file.resolve()
        old, status = (file.read_bytes(), file.stat()) if file.exists() else (b"", None)
        text = file.read_text("utf-8-sig") if status else ""
        new = edited(text, settings if status else {"url": site, **settings})
        encoding, mode = (
            "utf-8-sig" if old.startswith(BOM_UTF8) else "utf-8",
            status and status.st_mode & 0o777,
        )
        with replace_text(file, temp_name(file.name), encoding, mode) as stream:
            stream.write(new.replace("\n", "\r\n") if b"\r\n" in old else new)
        with suppress(PermissionError, AttributeError):  # Cron may run as another user than this command.
            if status:
                os.chown(file, status.st_uid, status.st_gid)
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}.") from None


def edited(text: str, settings: Mapping[str, Any]) -> str:
    top, *tables = _blocks(text if text.endswith("\n") or not text else f"{text}\n")
    document, added = tomlkit.parse(top), tomlkit.document()
    spelled = {name_of(name): name for name in document}
    in_tables = [name_of(next(iter(tomllib.loads(table)))) for table in tables]
    for name, value in plain(settings).items():
        holder, key = (document, spelled[name]) if name in spelled else (added, name)
        if name in in_tables:
            _update_tables(tables, [at for at, own in enumerate(in_tables) if own == name], value)
        elif not isinstance(value, list):
            holder[key] = _item(value)
        else:
            if not isinstance(holder.get(key), MutableSequence):
                holder[key] = tomlkit.array().multiline(any(isinstance(row, dict) for row in value))
            _update_list(cast(MutableSequence[Any], holder[key]), value)
    return "".join([tomlkit.dumps(document), tomlkit.dumps(added), *tables])


def _blocks(text: str) -> Iterator[str]:
    """The settings above the first table, and then each table with the comment above it."""
    start = searched = 0
    while header := _TABLE.search(text, searched):
        searched = header.start() + 1
        with suppress(tomllib.TOMLDecodeError):  # The bracket or the comment may be inside a value.
            tomllib.loads(block := text[start : header.start()])
            yield block
            start, searched = header.span()
    yield text[start:]


def _update_tables(tables: list[str], places: list[int], values: list[Any]) -> None:
    """`places` are those of one setting's `[[tables]]`. A new one goes above the next one's comment."""
    documents = [tomlkit.parse(tables[place]) for place in places]
    rows, waiting = [next(iter(document.values()))[0] for document in documents], ""
    for place in places:
        tables[place] = ""
    for value, at in zip(values, _origins(rows, values), strict=True):
        if at is None:
            waiting += "\n" + tomlkit.dumps({key: [value] for key in documents[0]})
        else:
            _update_row(rows[at], value)
            tables[places[at]], waiting = waiting + tomlkit.dumps(documents[at]), ""
    tables[places[-1]] += waiting


def _update_list(rows: MutableSequence[Any], values: list[Any]) -> None:
    origins = list(_origins(rows, values))
    for at in reversed(range(len(rows))):
        if at not in origins:
            del rows[at]
    for at, (value, origin) in enumerate(zip(values, origins, strict=True)):
        if origin is None:
            rows.insert(at, _item(value))
        elif isinstance(value, dict):
            _update_row(rows[at], value)


def _origins(rows: Sequence[Any], values: list[Any]) -> Iterator[int | None]:
    """For each value, the row that it keeps or changes. That row's comments stay."""
    start = 0
    for value in values:
        free = range(start, len(rows))
        same = (at for at in free if rows[at] == value)
        changed = (at for at in free if rows[at] not in values and _subject(rows[at]) == _subject(value))
        yield (found := next(chain(same, changed), None))
        start = start if found is None else found + 1


def _subject(row: Any) -> Any:
    return row.get("page") or row.get("pattern") if isinstance(row, Mapping) else row


def _update_row(row: MutableMapping[str, Any], value: Mapping[str, Any]) -> None:
    for name in set(row) - set(value):
        del row[name]
    row.update({name: _item(own) for name, own in value.items() if row.get(name) != own})


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_none=True)
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _item(value: Any) -> Any:
    """A row is one line, so that a setting which the user adds at the end does not land in it."""
    if isinstance(value, dict):
        row = tomlkit.inline_table()
        row.update({name: _item(own) for name, own in value.items()})
        return row
    is_literal = isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable()
    return tomlkit.string(value, literal=True) if is_literal else value
