"""The examples that `teach` has been given. It keeps them so that a later one cannot undo an earlier one."""

from pydantic import BaseModel, ConfigDict, Field


class Example(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    page: str = Field(description="The page's path.")
    story: bool | None = Field(default=None, description="Whether it is a story.")
    headline: str | None = Field(default=None, description="Its headline.")
    published: str | None = Field(default=None, description="Its date.")
    image: str | None = Field(default=None, description="The URL of its lead image.")

    @property
    def values(self) -> dict[str, str]:
        return self.model_dump(exclude={"page", "story"}, exclude_none=True)


class TeachingSettings(BaseModel):
    examples: tuple[Example, ...] = Field(
        (), description="What `teach` was told. Only `teach` reads these, to keep them right."
    )
