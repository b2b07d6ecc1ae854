"""All that is learned from a site's pages together."""

from datetime import tzinfo

from pydantic import Field

from newsmap.evidence.mentions import Mentions
from newsmap.evidence.page import Evidence, StoredModel
from newsmap.site_model.groups import Groups
from newsmap.site_model.names import folder_of, language_of
from newsmap.site_model.repetition import Repetition
from newsmap.site_model.time_zones import PossibleZones


class SiteProfile(StoredModel):
    name: str | None = None
    editions: dict[str, str] = Field(default={})
    """The name of each edition, by its folder or its language, if they differ."""
    language: str | None = None
    affixes: tuple[str, ...] = ()
    """What the site puts before or after the headline in its titles."""
    logos: tuple[str, ...] = ()
    captions: tuple[str, ...] = ()
    """The labels that are no sections: those of nearly all stories, or `set_apart` on most, as an ad's is."""
    repetition: Repetition = Repetition()
    groups: dict[str, Groups] = Field(default={})
    """By question."""
    zones: tuple[str, ...] = ()
    """The time zones that fit all that the site shows."""
    false_utc: bool = False
    """Whether pages label their local time as UTC."""
    day_first: bool | None = None
    day_first_in: dict[str, bool] = Field(default={})
    """The order of day and month in each slot that has shown one."""
    mentions: dict[str, Mentions] = Field(default={}, exclude=True)
    """Those of the pages that it was learned from. The state keeps them with each page instead."""

    def edition_of(self, page: Evidence) -> str | None:
        return self.editions.get(folder_of(page)) or self.editions.get(language_of(page))

    @property
    def timezone(self) -> tzinfo | None:
        return PossibleZones(self.zones) if self.zones else None
