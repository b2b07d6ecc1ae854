"""A folder reached over SSH, with the keys, known hosts and `~/.ssh/config` that `ssh` would use."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import asyncssh
from anyio.from_thread import BlockingPortal, start_blocking_portal

from newsmap_pipelines.publish.targets import TIMEOUT_SECONDS, Remote
from newsmap_pipelines.sitemap.files import SitemapFile

T = TypeVar("T")
_TRANSFER_SECONDS = 10 * TIMEOUT_SECONDS


class SftpTarget:
    def __init__(self, remote: Remote) -> None:
        self.location, self._remote = remote.url, remote

    @contextmanager
    def connect(self) -> Iterator["_SftpFolder"]:
        try:
            # asyncssh runs in the portal's thread, because the caller's may have an event loop of its own.
            with start_blocking_portal() as portal, portal.wrap_async_context_manager(self._log_in()) as ssh:
                yield _SftpFolder(portal, ssh, self._remote)
        except asyncssh.HostKeyNotVerifiable:
            raise OSError(
                "the server's host key is unknown, or has changed. Log in once with `sftp`, "
                "as the user that runs newsmap, to check it and add it to ~/.ssh/known_hosts"
            ) from None
        except asyncssh.PermissionDenied:
            raise OSError("the server refused the login. Give an SSH key or NEWSMAP_OUT_PASSWORD") from None
        except asyncssh.SFTPFailure as error:  # OpenSSH says only "Failure".
            raise OSError(f"the server responded {error.reason!r}. Its disk or quota may be full") from None
        except (asyncssh.Error, ValueError) as error:  # A ValueError is a bad key or line in ~/.ssh.
            raise OSError(str(error)) from None

    def _log_in(self) -> AbstractAsyncContextManager[asyncssh.SSHClientConnection]:
        given: dict[str, Any] = {"port": self._remote.port, "username": self._remote.user}
        given = {name: value for name, value in given.items() if value}
        return asyncssh.connect(
            self._remote.host,
            **given,
            **_usable_files(self._remote.host, given),
            password=self._remote.password.get_secret_value() if self._remote.password else None,
            connect_timeout=TIMEOUT_SECONDS,
            keepalive_interval=TIMEOUT_SECONDS / 3,
            agent_forwarding=False,
        )


class _SftpFolder:
    def __init__(self, portal: BlockingPortal, ssh: asyncssh.SSHClientConnection, remote: Remote) -> None:
        self._portal, self._path = portal, remote.path
        self._client = self._run(ssh.start_sftp_client(path_errors="surrogateescape"))
        self._run(self._make_folder())

    def names(self, stem: str) -> list[str]:
        entries = self._run(self._client.readdir(str(self._path)))
        return [str(file.filename) for file in entries if file.attrs.type == asyncssh.FILEXFER_TYPE_REGULAR]

    def read(self, name: str) -> bytes | None:
        return self._run(self._read(name))

    def write_temp(self, temp: str, file: SitemapFile) -> None:
        self._run(self._write(str(self._path / temp), file.content))

    def commit(self, temp: str, name: str) -> None:
        paths = str(self._path / temp), str(self._path / name)
        try:
            self._run(self._client.posix_rename(*paths))
        except asyncssh.SFTPOpUnsupported:
            self._run(self._client.rename(*paths))  # Servers without the extension often replace anyway.

    def remove(self, name: str) -> None:
        self._run(self._client.remove(str(self._path / name)))

    def _run(self, call: Awaitable[T]) -> T:
        return self._portal.call(lambda: asyncio.wait_for(call, _TRANSFER_SECONDS))

    async def _make_folder(self) -> None:
        if not await self._client.isdir(str(self._path)):
            for folder in map(str, (*reversed(self._path.parents), self._path)):
                if not await self._client.isdir(folder):
                    await self._client.mkdir(folder)
                    await _make_readable(self._client, folder, 0o755)

    async def _read(self, name: str) -> bytes | None:
        try:
            attributes = await self._client.lstat(str(self._path / name))
        except asyncssh.SFTPNoSuchFile:
            return None
        if attributes.type != asyncssh.FILEXFER_TYPE_REGULAR:
            raise OSError(f"{name} is a link or a folder that newsmap did not make; move it away")
        async with self._client.open(str(self._path / name), "rb") as stream:
            return cast(bytes, await stream.read())

    async def _write(self, path: str, content: bytes) -> None:
        async with self._client.open(path, "xb") as stream:
            await stream.write(content)
            with suppress(asyncssh.SFTPOpUnsupported):
                await stream.fsync()
        await _make_readable(self._client, path, 0o644)


def _usable_files(host: str, given: dict[str, Any]) -> dict[str, Any]:
    """The keys and known hosts, less the missing files and bad lines that only OpenSSH passes over."""
    options = asyncssh.SSHClientConnectionOptions(host=host, config=(), client_keys=None, **given)
    named = cast(list[str], options.config.get("IdentityFile", []))
    keys = [path for path in (Path(name).expanduser() for name in named) if path.is_file()]
    usable: dict[str, Any] = {"client_keys": keys, "ignore_encrypted": True} if named else {}
    if options.known_hosts is not None:
        usable["known_hosts"] = known = asyncssh.SSHKnownHosts()
        for name in cast(list[str], options.known_hosts) or ["~/.ssh/known_hosts"]:
            with suppress(OSError):
                for line in Path(name).expanduser().read_text(errors="replace").splitlines():
                    with suppress(ValueError):
                        known.load(line)
    return usable


async def _make_readable(client: asyncssh.SFTPClient, path: str, mode: int) -> None:
    with suppress(asyncssh.SFTPOpUnsupported, asyncssh.SFTPPermissionDenied):  # Some hosts fix the modes.
        await client.chmod(path, mode)
