"""A folder in an S3 bucket, at Amazon or any compatible store."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.publish.targets import TIMEOUT_SECONDS, Remote
from newsmap_pipelines.sitemap.files import SitemapFile

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_CLIENT = Config(
    connect_timeout=TIMEOUT_SECONDS,
    read_timeout=TIMEOUT_SECONDS,
    retries={"mode": "standard"},
    # Many compatible stores reject the checksums that boto3 otherwise adds.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
_CACHE_CONTROL = "max-age=60"  # Without it, CloudFront keeps a file for a day.


class S3Target:
    """`s3://[profile@]bucket/folder`. The keys and the endpoint come from the usual AWS places."""

    def __init__(self, remote: Remote) -> None:
        if remote.port:
            raise UsageError("out: write s3://bucket/folder, and name the store in AWS_ENDPOINT_URL.")
        self.location, self._remote = remote.url, remote

    @contextmanager
    def connect(self) -> Iterator["_S3Folder"]:
        logging.getLogger("botocore").setLevel(logging.WARNING)  # Its debug lines hold tokens and key ids.
        try:
            session = boto3.Session(profile_name=self._remote.user)
            with closing(session.client("s3", config=_CLIENT)) as client, TemporaryFile() as spool:
                yield _S3Folder(client, self._remote, spool)
        except ClientError as error:
            # The store's own words may quote the key.
            code = error.response.get("Error", {}).get("Code")
            raise OSError(f"the store responded to {error.operation_name} with {code}") from None
        except (BotoCoreError, ValueError) as error:
            raise OSError(str(error)) from None


class _S3Folder:
    """A PUT is one step already, so all files wait in one local file, which vanishes with the process."""

    def __init__(self, client: "S3Client", remote: Remote, spool: IO[bytes]) -> None:
        self._client = client
        self._bucket = remote.host
        self._prefix = "".join(f"{part}/" for part in remote.path.parts if part.strip("/"))
        self._spool = spool
        self._temps: dict[str, tuple[int, int, str]] = {}
        """The start, the size and the content type of each."""

    def names(self, stem: str) -> list[str]:
        pages = self._client.get_paginator("list_objects_v2").paginate(
            Bucket=self._bucket, Prefix=self._prefix + stem, Delimiter="/"
        )
        return [key.removeprefix(self._prefix) for key in pages.search("Contents[].Key") if key]

    def read(self, name: str) -> bytes | None:
        try:
            return self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)["Body"].read()
        except self._client.exceptions.NoSuchKey:
            return None

    def write_temp(self, temp: str, file: SitemapFile) -> None:
        start = self._spool.seek(0, os.SEEK_END)
        self._temps[temp] = start, self._spool.write(file.content), file.content_type

    def commit(self, temp: str, name: str) -> None:
        start, size, content_type = self._temps.pop(temp)
        self._spool.seek(start)
        self._client.put_object(
            Bucket=self._bucket,
            Key=self._prefix + name,
            Body=self._spool.read(size),
            ContentType=content_type,
            CacheControl=_CACHE_CONTROL,
        )

    def remove(self, name: str) -> None:
        self._client.delete_object(Bucket=self._bucket, Key=self._prefix + name)
