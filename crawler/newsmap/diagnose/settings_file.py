"""The settings file that `init` writes. It holds no secret, and text from the site stays text."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from newsmap.diagnose.survey import Survey
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.urls import path_and_query

# What TOML forbids in a string or a comment, and what would reorder the line in an editor.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def settings_text(found: Survey, given: Mapping[str, str | None]) -> str:
    """`given` holds the values of flags. A setting without a value becomes a comment with an example."""
    probe = found.probe
    offsets = ", ".join(found.offsets) or "none"
    zone = f"The time zone of times that are shown without one. The site's offsets: {offsets}."
    blocks = [
        [
            comment("newsmap's settings for one site. A flag or a NEWSMAP_* variable beats them."),
            comment("Keep passwords out of this file: NEWSMAP_AUTH and the like take them."),
            setting("url", found.url),
        ],
        [
            comment("The publication's name, exactly as Google News shows it."),
            setting("name", None if found.editions else found.name, found.name or "Daily Example"),
        ],
        [comment("The language of stories that show none."), setting("language", found.language, "en")],
        [comment(zone), setting("timezone", given["timezone"], found.likely_zone or "Europe/London")],
        [
            comment("The public folder for the sitemap, and the URL at which it is served."),
            setting("out", given["out"], "sitemaps"),
            setting("public_url", given["public_url"], found.url),
            *([setting("state", given["state"])] if given["state"] else []),
        ],
        [
            comment("Feeds, sitemaps or pages to read on every run, beside those that the site links to."),
            *_items(
                "Found without help",
                (page.url for page in (*probe.feeds, *probe.sitemaps) if page.url not in probe.guessed),
            ),
            setting("start", probe.guessed, [f"{found.url.rstrip('/')}/latest"]),
        ],
        [
            comment("URLs not to fetch, as patterns in the style of robots.txt."),
            *_items("Sections", map(path_and_query, probe.sections)),
            setting("exclude", None, ["/sponsored/"]),
        ],
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def comment(text: str) -> str:
    return f"# {_escaped(text)}"


def setting(name: str, value: str | list[str] | None, example: str | list[str] = "") -> str:
    # JSON's strings and lists are also TOML's, once no surrogate pair or control character is left in them.
    line = f"{name} = {_escaped(json.dumps(value or example, ensure_ascii=False))}"
    return line if value else f"# {line}"


def _items(label: str, items: Iterable[str]) -> list[str]:
    return [comment(f"{label}: {text}")] if (text := "  ".join(items)) else []


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text.encode(errors="replace").decode())


def as_seen_from(file: Path, path: str | Path | None) -> str | None:
    """A path that was typed here, as it has to be written in `file`."""
    if path is None or "://" in str(path) or Path(path).is_absolute() or str(path).startswith("~"):
        return None if path is None else str(path)
    return os.path.relpath(path, file.parent)


def check_writable(file: Path, *, force: bool) -> None:
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name the settings file, such as {file / 'newsmap.toml'}.")
    if os.path.lexists(file) and not force:
        raise UsageError(f"{file} exists. Give --force to replace it, or name another file with --config.")
    if not os.access(file.parent, os.W_OK):
        raise UsageError(f"{file} cannot be written: its folder is missing or read-only.")


def write(file: Path, text: str, *, force: bool) -> None:
    try:
        with file.open("w" if force else "x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}.") from None
