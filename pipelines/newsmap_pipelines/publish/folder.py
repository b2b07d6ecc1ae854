"""What publishing needs from a place, be it on this machine or another."""

import re
import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol

from newsmap_pipelines.sitemap.files import SitemapFile

DRAFT = re.compile(r"\.?newsmap-[0-9a-f]{16}-(?P<name>.+)\.tmp")


def draft_name(name: str) -> str:
    """A name for a file that is still being written, which no reader asks for."""
    return f".newsmap-{secrets.token_hex(8)}-{name}.tmp"


class Folder(Protocol):
    """An open connection to the public folder."""

    def names(self, stem: str) -> Iterable[str]:
        """At least the drafts, and the files whose names start with `stem`."""

    def read(self, name: str) -> bytes | None:
        """The content of a file, or None if the name is free."""

    def draft(self, file: SitemapFile) -> str:
        """Store `file` out of view, and return the draft's name."""

    def reveal(self, draft: str, name: str) -> None:
        """Put a draft in the place of `name`, in one step."""

    def remove(self, name: str) -> None:
        """Remove a file or a draft."""


class Target(Protocol):
    @property
    def address(self) -> str:
        """The place in words, free of secrets."""

    def connect(self) -> AbstractContextManager[Folder]:
        """Open the folder, making it if need be. Every failure in the block comes out as an `OSError`."""
