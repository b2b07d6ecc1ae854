"""One line of an access log: the common or combined format of nginx and Apache, or a JSON object."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from apachelogs import COMBINED, LogParser, parse_apache_timestamp
from pydantic import AwareDatetime, TypeAdapter

LONGEST_LINE = 32_768
_COMBINED, _WITH_HOST = LogParser(COMBINED), LogParser(f"%v {COMBINED}")
_STARTS_WITH_HOST = re.compile(r"\S+ [\da-fA-F.:]+ \S+ \S+ \[")
_UP_TO_USER_AGENT = re.compile(r'[^"]{,300}+"(?:[^"]*+"){5}')  # Many servers add fields after it.
# apachelogs takes only ASCII, and its time can double with each escape in a line that does not fit.
_ESCAPED = re.compile(rb"\\x([0-9a-fA-F]{2})|\\(.)|([^ -~])")
_TIME = TypeAdapter(AwareDatetime)

# The names that nginx's variables, Caddy and Traefik give, and other usual ones. The best comes first.
_NAMES = {
    "agent": "http_user_agent user_agent useragent request.headers.user-agent request_user-agent agent",
    "target": "request_uri request.uri requestpath request url uri path",
    "method": "request_method request.method requestmethod method",
    "status": "status downstreamstatus status_code",
    "time": "time_iso8601 time_local startutc ts msec time timestamp @timestamp",
    "address": "request.client_ip client_ip remote_addr request.remote_ip remote_ip clienthost ip",
    "host": "http_host request.host requesthost host vhost",
}


class Request(NamedTuple):
    at: datetime
    method: str
    target: str
    status: int
    agent: str | None
    """None if the log's format has none."""
    address: str
    host: str


def parse_line(line: bytes) -> Request | None:
    """None if it is in none of these formats."""
    line = line.removeprefix(b"\xef\xbb\xbf").strip(b"\0 \t\r\n")  # Truncating an open log can leave NULs.
    if len(line) > LONGEST_LINE:
        return None
    try:
        request = _from_json(line) if line.startswith(b"{") else _from_combined(line)
        return request._replace(at=request.at.astimezone(UTC))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        return None


def _from_combined(line: bytes) -> Request:
    text = _ESCAPED.sub(_percent_escape, line).decode()
    combined = _UP_TO_USER_AGENT.match(text)
    parser = _WITH_HOST if _STARTS_WITH_HOST.match(text) else _COMBINED
    entry = parser.parse(combined[0] if combined else f'{text} "-" "-"')
    method, target, *_ = f"{entry.request_line}  ".split(" ")
    agent = (entry.headers_in["User-Agent"] or "") if combined else None
    host = getattr(entry, "virtual_host", None) or ""
    return Request(
        entry.request_time, method, target, int(entry.final_status), agent, entry.remote_host or "", host
    )


def _percent_escape(match: re.Match[bytes]) -> bytes:
    return b"%" + (match[1] or (match[2] or match[3]).hex().encode())


def _from_json(line: bytes) -> Request:
    pairs = _flattened(json.loads(line.decode(errors="replace"), strict=False))
    values = {name: value for name, value in pairs if value not in (None, "")}
    found = {
        field: value
        for field, names in _NAMES.items()
        if (value := next((values[name] for name in names.split() if name in values), None)) is not None
    }
    method, target = found.get("method", "GET"), found["target"]
    if " " in target:  # The whole request line.
        method, target, *_ = target.split(" ")
    others = (str(found.get(field, "")) for field in ("address", "host"))
    return Request(_time(found["time"]), method, target, int(found["status"]), str(found["agent"]), *others)


def _flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield (prefix + name).lower(), next(iter(value), None) if isinstance(value, list) else value


def _time(value: Any) -> datetime:
    """From ISO 8601, seconds or milliseconds since 1970, or the form of the combined format."""
    with suppress(ValueError):
        return _TIME.validate_python(value)
    return _TIME.validate_python(parse_apache_timestamp(value))
