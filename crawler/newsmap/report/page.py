"""Rendering the report, and writing it where only its owner can read it."""

from base64 import b64encode
from datetime import date, datetime, tzinfo
from functools import partial
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from newsmap.news.saved import State
from newsmap.report.contents import Contents
from newsmap_pipelines.atomic import replace_text, temp_name
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.store.news import OUT
from newsmap_pipelines.urls import absolute
from newsmap_pipelines.wording import counted, duration, short_url

FILE_NAME = "report.html"
_SIGNATURE = b'<meta name="generator" content="newsmap">'


def write_report(state: State, path: Path, now: datetime, pictures: dict[str, bytes] | None = None) -> None:
    """Write the report to `path`. `pictures` are PNG files by URL, to embed in place of loading them."""
    for out in (state.config.out, state.store.meta[OUT]):
        if out and "://" not in out and path.resolve().is_relative_to(Path(out).resolve()):
            raise UsageError(f"The report names embargoed stories, and {out} is public. Write it elsewhere.")
    page = _render(Contents(state, now), pictures or {})
    try:
        if path.exists() and not _is_report(path):
            raise UsageError(f"{path} is not a report, so it stays. Name another file with --output.")
        with replace_text(path, temp_name(FILE_NAME), "utf-8", 0o600) as file:
            file.write(page)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(200)
    return not start or _SIGNATURE in start


def _render(contents: Contents, pictures: dict[str, bytes]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "duration": duration,
        "number": "{:,}".format,
        "when": partial(_when, zone=contents.zone),
        "short": lambda url: short_url(url, contents.home),
        "http_url": absolute,
        "picture": lambda url: _embedded(pictures[url]) if url in pictures else absolute(url or ""),
    }
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = (
        f"default-src 'none'; img-src https: http: data:; style-src '{_digest(style)}';"
        f" script-src '{_digest(script)}'; base-uri 'none'; form-action 'none'"
    )
    template = environment.get_template("page.html")
    return template.render(report=contents, style=style, script=script, policy=policy)


def _when(when: datetime | date, zone: tzinfo) -> str:
    if not isinstance(when, datetime):
        return f"{when:%a} {when.day} {when:%b}"
    local = when.astimezone(zone)
    return f"{_when(local.date(), zone)}, {local:%H:%M}"


def _embedded(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
