"""Settings for where to look and how hard."""

import re
from pathlib import Path

from pydantic import BaseModel, Field, SecretStr, field_validator

from newsmap import __version__
from newsmap.config.values import Address, Addresses, Patterns


class CrawlingSettings(BaseModel):
    url: Address | None = Field(None, description="The site's home page.")
    start: Addresses = Field((), description="Further feeds, sitemaps or pages to read on every run.")
    urls: Path | None = Field(None, description="A file of URLs to read, in place of exploring the site.")
    origins: Addresses = Field((), description="Further origins of the site that may be fetched.")
    include: Patterns = Field((), description="If set, only articles that match a pattern are listed.")
    exclude: Patterns = Field((), description="URL patterns that are neither fetched nor listed.")
    concurrency: int = Field(2, ge=1, le=64, description="Requests in flight.")
    delay: float = Field(0, ge=0, le=300, description="Least seconds between requests.")
    timeout: float = Field(30, gt=0, le=600, description="Seconds to wait for one answer.")
    max_requests: int = Field(10_000, ge=1, description="The most requests in one news run.")
    max_minutes: float = Field(30, gt=0, le=10_000, description="The longest that one news run may fetch.")
    user_agent: str = Field(
        f"newsmap/{__version__} (news sitemap builder)",
        pattern=r"^[ -~]+$",
        description="The User-Agent header.",
    )
    auth: SecretStr | None = Field(None, description="`user:password` for HTTP basic authentication.")
    headers: dict[str, SecretStr] = Field({}, description="Further request headers, sent to the site alone.")

    @field_validator("auth")
    @classmethod
    def _user_and_password(cls, auth: SecretStr | None) -> SecretStr | None:
        if auth and ":" not in auth.get_secret_value():
            raise ValueError("write it as user:password")
        return auth

    @field_validator("headers")
    @classmethod
    def _sendable(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if not re.fullmatch(r"[\w-]+", name, re.A) or not value.get_secret_value().isprintable():
                raise ValueError("a name is letters, digits and dashes, and a value is one line of text")
        return headers
