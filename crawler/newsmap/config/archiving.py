"""Settings for archiving a whole site."""

from datetime import date
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from newsmap.config.values import Address
from newsmap_pipelines.urls import origin, path_and_query


class ArchivingSettings(BaseModel):
    since: date | None = Field(None, description="The first day of publication that an archive covers.")
    until: date | None = Field(None, description="The last day of publication that an archive covers.")
    warc: Path | None = Field(None, description="A WARC file to archive from, in place of the live site.")
    list_as: Address | None = Field(None, description="The public origin of a staging site that is archived.")
    ignore_robots: bool = Field(
        False, description="Archive and verify in spite of a staging site's robots.txt."
    )
    ignore_noindex: bool = Field(False, description="Archive articles in spite of a staging site's noindex.")

    @field_validator("since", "until", mode="before")
    @classmethod
    def _day(cls, day: Any) -> Any:
        """Pydantic would take a bare year for seconds since 1970."""
        try:
            return (
                day
                if isinstance(day, date | None)
                else date.fromisoformat(str(day).strip().replace("/", "-"))
            )
        except ValueError:
            raise ValueError(f"write {day!r} as year-month-day, such as 2019-03-01") from None

    @field_validator("list_as")
    @classmethod
    def _origin_alone(cls, address: str | None) -> str | None:
        if address and path_and_query(address) != "/":
            raise ValueError(f"give an origin without a path, such as {origin(address)}")
        return address and origin(address)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is later than until ({self.until})")
        return self
