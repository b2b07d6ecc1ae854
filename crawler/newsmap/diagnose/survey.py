"""Probing a site, and what that shows."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone

from newsmap.config import Config
from newsmap.diagnose.explanation import Explanation, explanation_of, trail
from newsmap.diagnose.probe import MAX_REQUESTS, Tour
from newsmap.diagnose.time_zone import likely_zone
from newsmap.fetch.requests import FetchResult
from newsmap.fetch.site import Site
from newsmap.news.knowledge import Knowledge
from newsmap.spiders.runner import run
from newsmap.spiders.trial import TrialSpider, scratch_store
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.results import RunResult


@dataclass(frozen=True, kw_only=True)
class Findings:
    url: str
    name: str | None
    language: str | None
    tour: Tour
    answers: dict[str, FetchResult]
    """By URL, in the order in which they came."""
    stories: list[Explanation]
    """The pages that could be read as articles, fresh ones first."""
    others: list[Explanation]
    """The pages whose links looked like those of stories, but which could not."""
    zone_missing: bool
    """Whether a story's time was cut to its date for want of a zone."""
    outcome: RunResult

    @property
    def offsets(self) -> list[str]:
        return sorted(
            {str(timezone(offset)) for when in self._times if (offset := when.utcoffset()) is not None}
        )

    @property
    def likely_zone(self) -> str | None:
        return likely_zone(self._times, self.url, self.language)

    @property
    def _times(self) -> list[datetime]:
        values = (story.fields["published"].value for story in self.stories)
        return [when for when in values if isinstance(when, datetime)]


def probe(config: Config, show_progress: Callable[[str], None]) -> Findings:
    """Look at the site of `config`, and keep no state."""
    config = config.model_copy(update={"max_requests": min(config.max_requests, MAX_REQUESTS)})
    site = Site.of(config)
    tour, answers = Tour(site), dict[str, FetchResult]()
    with scratch_store(config.site) as store:
        outcome = run(
            TrialSpider,
            store=store,
            steps=tour.steps,
            watch=lambda answer: answers.update({answer.url: answer}),
            config=config,
            site=site,
            show_progress=show_progress,
        ).outcome
        knowledge = Knowledge(store, site, config)
        ends = (trail(look.url, store, site)[-1] for look in tour.stories)
        records = sorted(
            {each.url: each for each in ends}.values(), key=lambda each: each.reason is not Reason.LISTED
        )
        stories = [each for each in records if each.published and each.counts_from and each.headline]
        return Findings(
            url=site.adopt(config.site) or config.site,
            name=config.name or knowledge.profile.name,
            language=config.language or knowledge.profile.language,
            tour=tour,
            answers=answers,
            stories=[explanation_of([each], store, config) for each in stories],
            others=[explanation_of([each], store, config) for each in records if each not in stories],
            zone_missing=any(knowledge.reading(each).zone_missing for each in stories if each.evidence),
            outcome=outcome,
        )
