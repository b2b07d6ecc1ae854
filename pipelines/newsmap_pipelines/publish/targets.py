"""From the `out` setting to the place that it names."""

from pathlib import Path

from pydantic import SecretStr

from newsmap_pipelines.publish.extras import needs_extra
from newsmap_pipelines.publish.folder import Target
from newsmap_pipelines.publish.local import LocalTarget
from newsmap_pipelines.publish.remote import Remote

__all__ = ["Target", "open_target"]


def open_target(out: str, password: SecretStr | None = None) -> Target:
    """The place that `out` names, checked as far as is possible without connecting to it."""
    if "://" not in out:
        return LocalTarget(Path(out))
    remote = Remote.parse(out)
    if remote.scheme == "s3":
        with needs_extra("s3", "Publishing to s3://"):
            from newsmap_pipelines.publish.s3 import S3Target
        return S3Target(remote)
    if remote.scheme == "sftp":
        with needs_extra("sftp", "Publishing to sftp://"):
            from newsmap_pipelines.publish.sftp import SftpTarget
        return SftpTarget(remote, password)
    from newsmap_pipelines.publish.ftp import FtpTarget

    return FtpTarget(remote, password)
