"""From the `out` setting to the target that it names. A new kind of target is a module and a row below."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name
from typing import Protocol, Self
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

from newsmap_pipelines.errors import UsageError, needs_extra
from newsmap_pipelines.publish.local import LocalTarget
from newsmap_pipelines.sitemap.files import SitemapFile

# Each class takes a `Remote` and is a `Target`. An extra with its libraries is named after the scheme.
SCHEMES = {
    "s3": "s3:S3Target",
    "sftp": "sftp:SftpTarget",
    "ftps": "ftp:FtpTarget",
    "ftp": "ftp:FtpTarget",
}
TIMEOUT_SECONDS = 60


class Folder(Protocol):
    """An open connection to the public folder."""

    def names(self, stem: str) -> Iterable[str]:
        """At least the temporary files, and the files whose names start with `stem`."""

    def read(self, name: str) -> bytes | None:
        """The content of a file, or None if the name is free."""

    def write_temp(self, temp: str, file: SitemapFile) -> None:
        """Store `file` under the temporary name `temp`, where no reader looks."""

    def commit(self, temp: str, name: str) -> None:
        """Put a temporary file in the place of `name`, in one step."""

    def remove(self, name: str) -> None: ...


class Target(Protocol):
    @property
    def location(self) -> str:
        """The folder's path or URL, free of secrets."""

    def connect(self) -> AbstractContextManager[Folder]:
        """Open the folder, making it if need be. Every failure in the block comes out as an `OSError`."""


@dataclass(frozen=True, slots=True)
class Remote:
    """A folder on another machine, and the login for it."""

    url: str
    scheme: str
    user: str | None
    password: SecretStr | None
    host: str
    port: int | None
    path: PurePosixPath
    """Relative to the login folder if the URL has no path, or one that starts with `/~/`."""

    @classmethod
    def parse(cls, out: str, password: SecretStr | None = None) -> Self:
        """No error repeats `out`, because a wrong one may hold a password."""
        out = out.strip()
        scheme, _, rest = out.partition("://")
        if scheme.lower() not in SCHEMES:
            raise UsageError(
                f"out: give a folder, or a URL that starts with {'://, '.join(SCHEMES)}://. "
                "The URL at which the files are served goes in --public-url."
            )
        if re.search(":.*@", unquote(rest)):
            raise UsageError(
                "out: the URL holds a password. Take it out, and put it in NEWSMAP_OUT_PASSWORD "
                "(for S3, in AWS_SECRET_ACCESS_KEY)."
            )
        try:
            parts = urlsplit(out)
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
            if not host or parts.query or parts.fragment or not unquote(out).isprintable():
                raise ValueError
        except ValueError:
            raise UsageError(f"out: write the URL as {scheme}://[user@]host[:port]/folder.") from None
        path = PurePosixPath(re.sub("^/~(/|$)", "", unquote(parts.path)))
        return cls(out, parts.scheme, unquote(parts.username or "") or None, password, host, port, path)


def open_target(out: str, password: SecretStr | None = None) -> Target:
    """The target that `out` names, checked as far as is possible without connecting to it."""
    if "://" not in out:
        return LocalTarget(Path(out))
    remote = Remote.parse(out, password)
    with needs_extra(remote.scheme, f"Publishing to {remote.scheme}://"):
        target: Target = resolve_name(f"{__package__}.{SCHEMES[remote.scheme]}")(remote)
    return target
