"""Settings for what is written, and where."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from pydantic_settings import NoDecode

from newsmap.config.values import Address, Pattern, Several
from newsmap_pipelines.article import OptionalTag


class TagRule(BaseModel):
    """Values of optional tags for the articles whose URL matches `pattern`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    pattern: Pattern = "*"


class OutputSettings(BaseModel):
    out: str = Field("sitemaps", description="The public folder for the sitemaps, or a remote address.")
    state: Path = Field(Path(".newsmap"), description="The private folder for what newsmap remembers.")
    public_url: Address | None = Field(None, description="Where `out` is served, if not at the site's root.")
    tags: Annotated[tuple[OptionalTag, ...], NoDecode, Several] = Field(
        (), description="Which of the tags that Google no longer documents to write."
    )
    tag_rules: tuple[TagRule, ...] = Field((), description="Values for those tags, by URL pattern.")
