"""The user's settings. A flag beats a NEWSMAP_* variable, which beats the file."""

from pydantic import ConfigDict

from newsmap.config.archiving import ArchivingSettings
from newsmap.config.crawling import CrawlingSettings
from newsmap.config.delivery import DeliverySettings
from newsmap.config.output import OutputSettings
from newsmap.config.reading import ReadingSettings
from newsmap_pipelines.errors import UsageError


class Config(ArchivingSettings, DeliverySettings, OutputSettings, ReadingSettings, CrawlingSettings):
    """Every setting of one site, under flat names. `newsmap.config.sources.load` builds it."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @property
    def site(self) -> str:
        """The site's address, for the jobs that cannot do without one."""
        if self.url is None:
            raise UsageError("Name the site: give its URL, or set `url` in newsmap.toml.")
        return self.url
