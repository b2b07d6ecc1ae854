"""A public folder on this machine."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from newsmap_pipelines.atomic import write_temp
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.sitemap.files import SitemapFile


class LocalTarget:
    def __init__(self, path: Path) -> None:
        self.location = str(path)
        self._path = path.absolute()
        try:
            nearest = next(folder for folder in (self._path, *self._path.parents) if folder.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            # A full disk is no mistake in the settings, and does not matter if nothing changes.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise UsageError(f"The folder {path} cannot be written: {error.strerror}.") from None

    @contextmanager
    def connect(self) -> Iterator["LocalTarget"]:
        for folder in (*reversed(self._path.parents), self._path):
            if not folder.is_dir():
                folder.mkdir(exist_ok=True)
                # The web server is usually another user, and cron's umask may shut it out.
                folder.chmod(stat.S_IMODE(folder.stat().st_mode) | 0o755)
        yield self

    def names(self, stem: str) -> list[str]:
        return [path.name for path in self._path.iterdir() if path.is_file() and not path.is_symlink()]

    def read(self, name: str) -> bytes | None:
        path = self._path / name
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise OSError(f"{name} is a link or a folder that newsmap did not make; move it away")
        with suppress(FileNotFoundError):
            return path.read_bytes()
        return None

    def write_temp(self, temp: str, file: SitemapFile) -> None:
        with write_temp(self._path / temp, 0o644) as stream:
            stream.write(file.content)

    def commit(self, temp: str, name: str) -> None:
        (self._path / temp).replace(self._path / name)
        # Without this, a power cut could keep the index and lose a shard that was renamed before it.
        with suppress(PermissionError):  # Windows opens no folder.
            descriptor = os.open(self._path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def remove(self, name: str) -> None:
        (self._path / name).unlink(missing_ok=True)
