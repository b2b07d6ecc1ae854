"""What a person should look at before or after a move."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    # From comparing the archives.
    MISSING = "missing"
    AMBIGUOUS = "ambiguous"
    ADDRESS_TAKEN = "address-taken"
    REDATED = "re-dated"
    IMAGE_LOST = "image-lost"

    # From requesting the old addresses.
    NOT_FOUND = "not-found"
    STILL_ANSWERS = "still-200"
    WRONG_TARGET = "wrong-target"
    BROKEN_TARGET = "broken-target"
    TEMPORARY = "temporary"
    CHAIN = "chain"
    LOOP = "loop"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    old_url: str
    new_url: str | None = None
    detail: str = ""
