"""The kinds of value that settings take, each accepting the spellings that people use."""

import json
import re
from functools import cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator
from pydantic_settings import NoDecode

from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.urls import absolute, compile_pattern, origin, path_and_query


def web_url(text: str) -> str:
    text = text.strip()
    if "@" in text.split("://")[-1].split("/")[0]:
        raise ValueError("the URL holds credentials; put them in NEWSMAP_AUTH as user:password")
    url = absolute(text if "://" in text else f"https://{text}")
    if url is None or not re.search(r"[.:]", text.split("/")[0]):  # A bare word is a folder, not a host.
        raise ValueError(f"{text!r} is no http or https URL")
    return url


def given_url(argument: str, text: str) -> str:
    """The URL in a command's argument."""
    try:
        return web_url(text)
    except ValueError as error:
        raise UsageError(f"{argument}: {error}.") from None


def _origin(text: str) -> str:
    if path_and_query(url := web_url(text)) != "/":
        raise ValueError(f"give an origin without a path, such as {origin(url)}")
    return origin(url)


def lower_case(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


@cache
def _zone_names() -> dict[str, str]:
    return {zone.casefold(): zone for zone in available_timezones()}


def _time_zone(name: Any) -> Any:
    if not isinstance(name, str):
        return name
    if (zone := _zone_names().get(name.strip().replace(" ", "_").casefold())) is None:
        raise ValueError(f"{name!r} is no known time zone; use a name such as Europe/Berlin")
    return ZoneInfo(zone)


def _pattern(text: str) -> str:
    compile_pattern(text)
    return text


def _several(value: Any) -> Any:
    """One value stands for a list of one. A variable gives several as a JSON list or apart by spaces."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.lstrip().startswith("[") else value.split()


def _names(value: Any) -> Any:
    """A name may have spaces, so a variable gives several apart by commas."""
    if not isinstance(value, str) or value.lstrip().startswith("["):
        return _several(value)
    return [name.strip() for name in value.split(",") if name.strip()]


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_names)]
Origin = Annotated[str, AfterValidator(_origin)]
Several = BeforeValidator(_several)
Url = Annotated[str, AfterValidator(web_url)]
Urls = Annotated[tuple[Url, ...], NoDecode, Several]
Pattern = Annotated[str, AfterValidator(_pattern)]
Patterns = Annotated[tuple[Pattern, ...], NoDecode, Several]
TimeZone = Annotated[ZoneInfo, BeforeValidator(_time_zone)]
