"""Naming a site's time zone. Offsets alone seldom do, so the site's country picks among those that fit."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from importlib.resources import files
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import langcodes

# zone.tab orders a wide country's zones by geography, which puts small ones before these.
_CENTRES = ("Los_Angeles", "Toronto", "Winnipeg", "Vancouver", "Sao_Paulo", "Sydney", "Adelaide", "Kyiv")


def likely_zone(times: Sequence[datetime], home: str, language: str | None) -> str | None:
    """A zone of the country of `home` or of `language` that has the offsets of `times`, if one stands out."""
    local = [each for each in times if each.utcoffset()]  # UTC alone says nothing of the site.
    for country in _countries(home, language, has_offsets=bool(local)):
        zones = _zones_of(country)
        fitting = [zone for zone in zones if all(_fits(zone, each) for each in local)]
        if fitting and (local or len({_habits(zone) for zone in zones}) == 1):
            return min(fitting, key=lambda zone: zone.key.rpartition("/")[2] not in _CENTRES).key
    return None


def _countries(home: str, language: str | None, *, has_offsets: bool) -> Iterator[str]:
    domain = (urlsplit(home).hostname or "").rpartition(".")[2].upper()
    yield {"UK": "GB"}.get(domain, domain)
    if language and has_offsets:  # A language alone is spoken in too many places.
        yield langcodes.Language.get(language).maximize().territory or ""


def _zones_of(country: str) -> list[ZoneInfo]:
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    return [ZoneInfo(line.split("\t")[2]) for line in table.splitlines() if line.startswith(f"{country}\t")]


def _fits(zone: ZoneInfo, moment: datetime) -> bool:
    return moment.astimezone(zone).utcoffset() == moment.utcoffset()


def _habits(zone: ZoneInfo) -> tuple[object, ...]:
    now = datetime.now(zone)
    return tuple(now.replace(month=month, day=1).utcoffset() for month in (1, 7))
