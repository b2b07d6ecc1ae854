"""Days of a site of random shape, in which things go wrong alone and in pairs."""

import random
import shutil
from collections import Counter
from datetime import datetime, time, timedelta
from unittest.mock import patch

from newsmap.config.sources import load
from newsmap.status.health import health_of
from newsmap_pipelines.clock import WINDOW
from newsmap_pipelines.problems import Code
from tests.support.crawling import codes
from tests.support.pages import NOW
from tests.support.paper import listed
from tests.support.server import Reply, redirect
from tests.support.shaped import ON_STORIES, TOKEN, ShapedPaper

PASSING = (
    *ON_STORIES,
    *("outage", "page cache", "draft dates", "wrong clock"),
    *("feed in a wrong zone", "feed says 304", "lost proxy rule"),
)
"""These last for a run or two. The others are the methods of `Simulation` with these names."""
LASTING = (
    *("lost state", "old backup", "deleted sitemap", "changed setting", "upgrade"),
    *("bulk import", "import with new urls", "merge", "mass takedown", "redating", "renaming"),
    *("story only in the sitemap", "story in an empty section"),
)
MISHAPS = (*PASSING, *LASTING)
_RECOVERY = 2  # Runs after the end of a mishap, by which the sitemap must be exact again.
_HOUR = timedelta(hours=1)
_RECHECK = timedelta(hours=3)


class Simulation:
    """The docs say how long each change may take to show, and those limits are `_excused`."""

    def __init__(self, cron, seed, step, most_a_day, most_sections=80):
        self.cron, self.step, self.dice = cron, step, random.Random(seed)
        self.paper = paper = ShapedPaper(self.dice, cron.out, most_a_day, most_sections)
        self.settings = (
            {"start": [f"{paper.server.origin}/private?k={TOKEN}"]} if paper.has_private_feed else {}
        )
        self.tally, self.faults, self._backup = Counter(), [], cron.state.with_name("backup")
        self._version, self._drawn, self._ends = "1", [], -_RECOVERY
        self._excused, self._has_lacked_a_zone = {}, False
        self._notice_ends = paper.now

    def run(self, runs, *, every):
        """A mishap begins about once in `every` runs."""
        paper, dice = self.paper, self.dice
        with paper.server:
            for run in range(runs):
                if run >= self._ends:
                    paper.end_faults()
                if run > max(self._ends + _RECOVERY, 1) and dice.random() < 1 / every:
                    self._begin(dice.sample(MISHAPS, dice.randint(1, 2)))
                    self._ends = run + dice.randint(1, 2)
                for _ in range(int(paper.a_day * (self.step / timedelta(days=1)) + dice.random())):
                    story = paper.publish(paper.now - timedelta(seconds=dice.randint(1, 60)))
                    if "feed says 304" in paper.faults or story.is_draft:
                        self._excuse([story], _HOUR)
                self._crawl(run)
                if run % 48 == 0:
                    shutil.rmtree(self._backup, ignore_errors=True)
                    shutil.copytree(self.cron.state, self._backup)
                paper.now += self.step
        files = (*self.cron.state.iterdir(), *self.cron.out.iterdir())
        self.faults += [
            f"the token is in {file.name}" for file in files if TOKEN.encode() in file.read_bytes()
        ]
        return self

    def _begin(self, drawn):
        self._drawn = drawn
        self.tally.update(drawn)
        self.paper.faults = set(drawn) & set(PASSING)
        for name in (name for name in drawn if name in LASTING):
            getattr(self, name.replace(" ", "_"))()

    def _crawl(self, run):
        paper, cron = self.paper, self.cron
        now = paper.now + timedelta(
            days=self.dice.choice((-3, -1, 1, 3)) if "wrong clock" in paper.faults else 0
        )
        with patch("newsmap.config.__version__", self._version):
            outcome = cron.crawl(paper.server, now, **self.settings)
        entries = listed(cron.entries) if (cron.out / "news-sitemap.xml").exists() else {}
        truth = {paper.path(story): (story.headline, story.published) for story in paper.fresh()}
        differing = {path for path in {*entries, *truth} if entries.get(path) != truth.get(path)}
        differing -= set(self._right_by_day(entries, outcome))
        wrong = sorted(
            path for path in differing if self._excused.get(path.rpartition("-")[2], paper.now) <= paper.now
        )
        wrong += ["the name"] * bool(
            entries and {entry.name for entry in cron.entries.values()} != {paper.name}
        )
        alarms = codes(outcome) - ({Code.IMPORT, Code.REMOVED} if paper.now < self._notice_ends else set())
        is_over = run >= self._ends + _RECOVERY - 1
        status = health_of(load(url=paper.server.url, state=cron.state), now).status
        found = {
            "silent fault": wrong and not outcome.exit_status,
            "false alarm": is_over and alarms and not wrong,
            "late recovery": is_over and wrong and outcome.exit_status,
            "other status": status is not outcome.status,
        }
        for kind in filter(found.get, found):
            said = [problem.text for problem in outcome.problems]
            self.faults.append(
                f"{kind} in run {run}, {run - self._ends} after {self._drawn}: {wrong[:3]} {said}"
            )
            self.tally[kind] += 1
        self.tally.update(runs=1, requests=len(paper.server.hits))

    def _right_by_day(self, entries, outcome):
        """Summer time has just begun in America, so later offsets do not tell those of the earlier stories.

        A date alone is right for them if the run says so. Once a run has, they may leave 48 hours after that
        day has begun.
        """
        paper, is_said = self.paper, any(problem.rule == Code.MARKUP for problem in outcome.problems)
        self._has_lacked_a_zone |= is_said
        is_in_america = paper.zone.utcoffset(None) < timedelta()
        for story in paper.fresh() if paper.shows_local_time and is_in_america else ():
            path, day = paper.path(story), datetime.combine(story.published.astimezone(paper.zone), time())
            has_left = path not in entries and paper.now > day.replace(tzinfo=paper.zone) + WINDOW - _HOUR
            if (
                story.published < NOW
                and self._has_lacked_a_zone
                and (has_left or (is_said and entries.get(path) == (story.headline, day)))
            ):
                yield path

    def _excuse(self, stories, span):
        self._excused |= {str(story.number): self.paper.now + span + self.step for story in stories}

    def _known(self):
        """The fresh stories that the sitemap has."""
        entries = self.cron.entries if (self.cron.out / "news-sitemap.xml").exists() else {}
        return [story for story in self.paper.fresh() if self.paper.path(story) in entries]

    def lost_state(self):
        shutil.rmtree(self.cron.state)
        self._forget_first_dates()

    def old_backup(self):
        shutil.rmtree(self.cron.state, ignore_errors=True)
        shutil.copytree(self._backup, self.cron.state)
        self._forget_first_dates()

    def _forget_first_dates(self):
        """Only the state has the first date of a story that is no longer listed."""
        fresh = self.paper.fresh()
        self._excuse(
            [own for own in self.paper.stories if own.redated and own not in fresh], timedelta(days=2)
        )

    def deleted_sitemap(self):
        (self.cron.out / "news-sitemap.xml").unlink(missing_ok=True)

    def changed_setting(self):
        name, value = self.dice.choice(
            (("language", "en"), ("exclude", ["/ads/"]), ("headline_selector", "article h1"))
        )
        self.settings = (
            {own: self.settings[own] for own in self.settings.keys() - {name}}
            if name in self.settings
            else self.settings | {name: value}
        )

    def upgrade(self):
        self._version += ".1"

    def bulk_import(self):
        """Every story gets one time, until the site restores the true ones."""
        self.paper.stamp = self.paper.now.replace(second=0) - timedelta(minutes=2)
        self._notice_ends = self.paper.now + _HOUR + 2 * self.step

    def import_with_new_urls(self):
        self.bulk_import()
        self.paper.generation += 1

    def merge(self):
        if len(known := self._known()) > 3:
            target, *merged = self.dice.sample(known, 4)
            self._remove(merged, lambda: redirect(self.paper.path(target), 302))

    def mass_takedown(self):
        known = self._known()
        self._remove(self.dice.sample(known, len(known) * 3 // 5), lambda: Reply(status=410))

    def _remove(self, stories, reply):
        for story in stories:
            story.gone = reply()
        self._excuse(stories, _RECHECK)
        self._notice_ends = self.paper.now + _RECHECK + _HOUR + 2 * self.step

    def redating(self):
        for story in self._known()[:1]:
            story.redated = self.paper.now.replace(second=0) - timedelta(minutes=1)

    def renaming(self):
        self.paper.name = self.dice.choice(
            sorted({"Larkfield Post", "Valley Herald", "Coast Courier"} - {self.paper.name})
        )

    def story_only_in_the_sitemap(self):
        if self.paper.has_sitemap:
            self._excuse([self.paper.publish(self.paper.now, only_in="sitemap")], _HOUR - self.step)

    def story_in_an_empty_section(self):
        paper = self.paper
        self._excuse(
            [paper.publish(paper.now, self.dice.choice(paper.empty_sections), "section")], _HOUR - self.step
        )
