"""The user's settings. A flag beats a NEWSMAP_* variable, which beats the file."""

import hashlib

from pydantic import ConfigDict

from newsmap import __version__
from newsmap.config.crawling import ArchivingSettings, CrawlingSettings
from newsmap.config.examples import TeachingSettings
from newsmap.config.output import DeliverySettings, OutputSettings
from newsmap.config.reading import ReadingSettings
from newsmap_pipelines.errors import UsageError


class Config(
    TeachingSettings, ArchivingSettings, DeliverySettings, OutputSettings, ReadingSettings, CrawlingSettings
):
    """Every setting of one site, under flat names. `newsmap.config.sources.load` builds it."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @property
    def site(self) -> str:
        """The site's URL, for the jobs that cannot do without one."""
        if self.url is None:
            raise UsageError("Name the site: give its URL, or set `url` in newsmap.toml.")
        return self.url

    def refuse(self, job: str, *names: str) -> None:
        """Refuse the settings `names`, which `job` cannot honour."""
        for name in names:
            if getattr(self, name) != Config.model_fields[name].default:
                raise UsageError(
                    f"{job} cannot honour the setting `{name}`. Remove it, or use another --config."
                )

    def digest(self, *others: str) -> str:
        """Changes with whatever may change how a page is read: the version, those settings, and `others`."""
        values = [__version__, *(getattr(self, name) for name in (*ReadingSettings.model_fields, *others))]
        return hashlib.sha256(repr(values).encode()).hexdigest()[:12]
