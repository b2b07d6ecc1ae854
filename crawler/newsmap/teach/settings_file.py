"""Changing settings in the user's file. Its comments, its order and its line ends stay."""

import os
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Mapping, MutableMapping, MutableSequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import tomlkit
from pydantic import BaseModel
from tomlkit.items import AoT

from newsmap.config.sources import name_of, variable_for
from newsmap_pipelines.atomic import replace_text, temp_name
from newsmap_pipelines.errors import UsageError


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
    document, added = (
        tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n"),
        tomlkit.document(),
    )
    spelled = {name_of(name): name for name in document}
    for name, value in plain(settings).items():
        holder, name = (document, spelled[name]) if name in spelled else (added, name)
        if not isinstance(value, list):
            holder[name] = _item(value)
            continue
        if not isinstance(holder.get(name), MutableSequence):
            holder[name] = tomlkit.array().multiline(any(isinstance(row, dict) for row in value))
        _update_list(cast(MutableSequence[Any], holder[name]), value)
    top, tables = _split_at_tables(tomlkit.dumps(document))
    return top + tomlkit.dumps(added) + tables


def _split_at_tables(text: str) -> tuple[str, str]:
    """A setting must stand above the first table, and that table's comment belongs to it."""
    for header in re.finditer(r"^(?:[ \t]*\n)*(?:[ \t]*#.*\n)*[ \t]*\[", text, re.M):
        with suppress(tomllib.TOMLDecodeError):  # The bracket may be inside a value.
            tomllib.loads(text[: header.start()])
            return text[: header.start()], text[header.start() :]
    return text, ""


def _update_list(rows: MutableSequence[Any], values: list[Any]) -> None:
    """Rows that stay keep their comments."""
    if len(rows) == len(values) and all(isinstance(row, MutableMapping) for row in rows):
        for row, value in zip(rows, values, strict=True):
            for name in set(row) - set(value):
                del row[name]
            row.update({name: _item(own) for name, own in value.items() if row.get(name) != own})
        return
    for at in reversed(range(len(rows))):
        if rows[at] not in values:
            del rows[at]
    for at, value in enumerate(values):
        if value not in list(rows):
            rows.insert(at, value if isinstance(rows, AoT) else _item(value))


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
