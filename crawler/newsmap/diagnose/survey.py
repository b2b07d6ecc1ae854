"""What `init` has found out about a site."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timezone
from importlib.resources import files
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import langcodes

from newsmap.config import Config
from newsmap.diagnose.dry_run import dry_run, stored_pages
from newsmap.diagnose.explanation import explanation_of, records_from
from newsmap.diagnose.learned import learned
from newsmap.diagnose.probe import MAX_REQUESTS, SiteProbe
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap.history.readings import Readings
from newsmap_pipelines.reasons import Reason

# zone.tab orders a wide country's zones by geography, which puts small ones before these.
_CENTRES = ("Los_Angeles", "Toronto", "Winnipeg", "Vancouver", "Sao_Paulo", "Sydney", "Adelaide", "Kyiv")


class Survey:
    def __init__(self, config: Config, show_progress: Callable[[str], None]) -> None:
        """Probe the site of `config`, and keep no state."""
        config = config.model_copy(update={"max_requests": min(config.max_requests, MAX_REQUESTS)})
        site = Site.of(config)
        self.probe = SiteProbe(site)
        self.responses: dict[str, FetchResult] = {}
        with dry_run(config, site, self.probe.steps, show_progress, None, self.responses) as (
            self.result,
            store,
        ):
            readings = Readings(store, site, config)
            self.pages, self.profile = stored_pages(store, readings), readings.profile
            ends = (records_from(page.url, store, site)[-1] for page in self.probe.stories)
            records = sorted(
                {each.url: each for each in ends}.values(), key=lambda each: each.reason is not Reason.READY
            )
            stories = [each for each in records if each.published and each.counts_from and each.headline]
            self.stories = [explanation_of([each], store, config) for each in stories]
            """The pages that could be read as articles, fresh ones first."""
            self.others = [explanation_of([each], store, config) for each in records if each not in stories]
            """The pages whose links looked like those of stories, but which could not."""
            read = {each.url: readings.of(each) for each in records if each.evidence}
            self.doubts = {url: reading.doubt for url, reading in read.items() if reading.doubt}
            of_stories = [read[each.url] for each in stories if each.url in read]
            self.sections = Counter(name for reading in of_stories for name in reading.sections)
            """The stories' own sections, categories and tags."""
            self.zone_missing = any(reading.zone_missing for reading in of_stories)
        self.url, self.folder, self.render_advice = site.own(config.site), site.folder, site.render_advice
        self.is_rendered = bool(site.app_templates)
        self.learned = learned(readings.profile)
        self.name = config.name or readings.profile.name
        self.editions = {} if config.name else readings.profile.editions
        self.language = config.language or readings.profile.language
        times = [each.published for each in stories if isinstance(each.published, datetime)]
        self.offsets = sorted(
            {str(timezone(offset)) for each in times if (offset := each.utcoffset()) is not None}
        )
        self.likely_zone = likely_zone(times, self.url, self.language)


def likely_zone(times: Sequence[datetime], home: str, language: str | None) -> str | None:
    """A zone of the country of `home` or of `language` that has the offsets of `times`, if one stands out."""
    local = [each for each in times if each.utcoffset()]  # UTC alone says nothing of the site.
    for country in _countries(home, language, has_offsets=bool(local)):
        zones = _zones_of(country)
        fitting = [zone for zone in zones if all(_fits(zone, each) for each in local)]
        if fitting and (local or len({_habits(zone) for zone in zones}) == 1):
            return min(fitting, key=lambda zone: zone.key.rpartition("/")[2] not in _CENTRES).key
    return None


def _countries(home: str, language: str | None, *, has_offsets: bool) -> Iterator[str]:
    domain = (urlsplit(home).hostname or "").rpartition(".")[2].upper()
    yield {"UK": "GB"}.get(domain, domain)
    if language and has_offsets:  # A language alone is spoken in too many places.
        yield langcodes.Language.get(language).maximize().territory or ""


def _zones_of(country: str) -> list[ZoneInfo]:
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    return [ZoneInfo(line.split("\t")[2]) for line in table.splitlines() if line.startswith(f"{country}\t")]


def _fits(zone: ZoneInfo, moment: datetime) -> bool:
    return moment.astimezone(zone).utcoffset() == moment.utcoffset()


def _habits(zone: ZoneInfo) -> tuple[object, ...]:
    now = datetime.now(zone)
    return tuple(now.replace(month=month, day=1).utcoffset() for month in (1, 7))
