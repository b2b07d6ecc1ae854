"""Settings that affect how a page is read. A change to any of them has listed articles read again."""

from pydantic import BaseModel, Field

from newsmap.config.values import Patterns, TimeZone


class ReadingSettings(BaseModel):
    name: str | None = Field(None, description="The publication's name, as Google News shows it.")
    language: str | None = Field(None, description="The language of articles that show none.")
    timezone: TimeZone | None = Field(None, description="The zone of times that are given without one.")
    articles: Patterns = Field((), description="URL patterns that are articles, whatever they look like.")
    not_articles: Patterns = Field((), description="URL patterns that are never articles.")
