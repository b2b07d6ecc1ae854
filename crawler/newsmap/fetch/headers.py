"""HTTP headers in one form, whichever library they come from."""

from collections.abc import Iterable, Mapping
from typing import Any

Headers = Mapping[Any, Any] | Iterable[tuple[Any, Any]]
"""Names and values are text or bytes. A value may also be a list of them."""


def normalize_headers(headers: Headers) -> dict[str, str]:
    """Lower-case names, each with all its values joined by line breaks."""
    found: dict[str, list[str]] = {}
    for name, value in headers.items() if isinstance(headers, Mapping) else headers:
        for each in value if isinstance(value, list | tuple) else [value]:
            if each is not None:
                found.setdefault(_text(name).lower(), []).append(_text(each))
    return {name: "\n".join(values) for name, values in found.items()}


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
