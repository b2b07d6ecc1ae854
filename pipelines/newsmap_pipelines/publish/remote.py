"""The address of a folder on another machine. A mistaken one is never repeated: it may hold a password."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self
from urllib.parse import unquote, urlsplit

from newsmap_pipelines.errors import UsageError

SCHEMES = ("s3", "sftp", "ftps", "ftp")
TIMEOUT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Remote:
    address: str
    scheme: str
    user: str | None
    host: str
    port: int | None
    path: PurePosixPath
    """Relative to the login folder if the address has no path, or one that starts with `/~/`."""

    @classmethod
    def parse(cls, out: str) -> Self:
        out = out.strip()
        scheme, _, rest = out.partition("://")
        if scheme.lower() not in SCHEMES:
            raise UsageError(
                "out: give a folder, or an address that starts with s3://, sftp://, ftps:// or ftp://. "
                "The address at which the files are served goes in --public-url."
            )
        if re.search(":.*@", unquote(rest)):
            raise UsageError(
                "out: the address holds a password. Take it out, and put it in NEWSMAP_OUT_PASSWORD "
                "(for S3, in AWS_SECRET_ACCESS_KEY)."
            )
        try:
            parts = urlsplit(out)
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
            if not host or parts.query or parts.fragment or not unquote(out).isprintable():
                raise ValueError
        except ValueError:
            raise UsageError(f"out: write the address as {scheme}://[user@]host[:port]/folder.") from None
        path = PurePosixPath(re.sub("^/~(/|$)", "", unquote(parts.path)))
        return cls(out, parts.scheme, unquote(parts.username or "") or None, host, port, path)

    @property
    def folders(self) -> list[str]:
        """The folder and those above it, outermost first."""
        return [str(folder) for folder in (*reversed(self.path.parents), self.path)]
