"""Hours of a site of random shape, in which things go wrong alone and in pairs."""

import random
import re
import shutil
from collections import Counter
from datetime import timedelta
from email.utils import format_datetime

from tests.support import pages
from tests.support.paper import listed
from tests.support.server import Reply, Server, redirect
from tests.support.simulation import STEP

_PAGE_SIZE = 10
_RECOVERY = 2  # Runs after the end of a mishap, by which the sitemap must be exact again.
_NOTICE = "<html><title>Back soon</title><h1>We will be back very soon</h1>" + pages.prose("works")
_CONSENT = f"<article><h1>We value your privacy</h1>{pages.prose('consent')}</article>"

ON_STORIES = {
    "consent wall": lambda page: re.sub("<article>.*</article>", _CONSENT, page),
    "maintenance page": lambda _: _NOTICE,
    "noindex": lambda page: page.replace("</head>", '<meta name="robots" content="noindex"></head>'),
    "redirect": lambda _: redirect("/notice", 302),
    "not found": lambda _: None,
    "cut off": lambda page: Reply(page[: page.index("</h1>") - 9], headers={"Connection": "close"}),
}
MISHAPS = (*ON_STORIES, "outage", "lost state", "old backup", "page cache", "draft dates", "wrong clock")
_CACHED_FOR = timedelta(hours=6)
_DRAFT_AGE = timedelta(days=3)


class ShapedPaper:
    def __init__(self, dice):
        self.now, self.mishaps, self._dice = pages.NOW, set(), dice
        self.has_feed, self.a_day = dice.random() < 0.5, round(5 * 120 ** dice.random())
        names = ("".join(chr(ord("a") + int(digit)) for digit in f"{n:04}") for n in range(80))
        self._sections = {name: [] for name in list(names)[: dice.randint(3, 80)]}
        self._stories, self._drafts = {}, set()
        count = 3 * self.a_day + 3 * len(self._sections)
        for back in range(count, 0, -1):
            self.publish(self.now - timedelta(days=back / self.a_day, seconds=7))
        self.server = Server(fallback=self._dated_reply, etags=True)

    def publish(self, when):
        number, section = len(self._stories), self._dice.choice(list(self._sections))
        path = f"/{section}/report-from-town-{number}"
        self._stories[path] = (f"Council holds its vote number {number}", when.replace(microsecond=0))
        self._sections[section].insert(0, path)
        if "draft dates" in self.mishaps:
            self._drafts.add(path)

    def end_mishaps(self):
        self.mishaps, self._drafts = set(), set()

    def truth(self):
        cutoff = self.now - timedelta(hours=48)
        return {path: story for path in self._stories if (story := self._story(path))[1] >= cutoff}

    def _story(self, path):
        headline, when = self._stories[path]
        return headline, when - _DRAFT_AGE * (path in self._drafts)

    def _dated_reply(self, hit):
        reply = self._reply(hit)
        reply = reply or Reply("<title>Not found</title>", 404)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        reply.headers["Date"] = format_datetime(self.now, usegmt=True)
        if self._is_cached(hit):
            reply.headers["Age"] = str(_CACHED_FOR.seconds)
        return reply

    def _is_cached(self, hit):
        return "page cache" in self.mishaps and "?" not in hit.path and hit.path not in self._stories

    def _shown(self, paths, hit):
        as_of = self.now - _CACHED_FOR * self._is_cached(hit)
        return [path for path in paths if self._stories[path][1] <= as_of]

    def _reply(self, hit):
        if "outage" in self.mishaps:
            return Reply("Service unavailable", 503)
        if hit.path in self._stories:
            page = pages.story(*self._story(hit.path))
            change = next((ON_STORIES[each] for each in sorted(self.mishaps) if each in ON_STORIES), str)
            return change(page)
        latest = self._shown(self._stories, hit)[:-21:-1]
        match hit.path.partition("?")[0].strip("/").split("/"):
            case [""]:
                return self._list("Home", latest[:12])
            case ["notice"]:
                return _NOTICE
            case ["feed"] if self.has_feed:
                return pages.rss(*((self.server.origin + path, self._story(path)[1]) for path in latest))
            case [name] | [name, "page", _] if name in self._sections:
                number = int("".join(re.findall(r"(?<=page/)\d+", hit.path)) or 1)
                paths = self._shown(self._sections[name], hit)
                shown = paths[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE]
                onward = f'<a href="/{name}/page/{number + 1}/">Older stories</a>'
                return self._list(name, shown, onward * (len(paths) > number * _PAGE_SIZE))
        return None

    def _list(self, title, paths, onward=""):
        menu = " ".join(f'<a href="/{name}/">{name}</a>' for name in self._sections)
        teasers = "".join(
            f'<li><h2><a href="{path}">{self._stories[path][0]}</a></h2></li>' for path in paths
        )
        head = f"<title>{title} | {pages.NAME}</title>{pages.feed_link('/feed') * self.has_feed}"
        return f'<html lang="en"><head>{head}</head><nav>{menu}</nav><main><ul>{teasers}</ul>{onward}</main>'


def simulate(cron, *, seed, runs):
    """A tally of the runs, and a line for each silent fault, false alarm or late recovery."""
    dice, tally, faults = random.Random(seed), Counter(), []
    paper, backup = ShapedPaper(dice), cron.state.with_name("backup")
    ends = -_RECOVERY
    with paper.server as server:
        for run in range(runs):
            if run >= ends:
                paper.end_mishaps()
            if run > max(ends + _RECOVERY, 1) and dice.random() < 0.3:
                drawn = dice.sample(MISHAPS, dice.randint(1, 2))
                paper.mishaps, ends, last = set(drawn), run + dice.randint(1, 2), drawn
                tally.update(drawn)
                if paper.mishaps & {"lost state", "old backup"}:
                    shutil.rmtree(cron.state)
                if "old backup" in paper.mishaps:
                    shutil.copytree(backup, cron.state)

            due = paper.a_day * (STEP / timedelta(days=1))
            for _ in range(int(due + dice.random())):
                paper.publish(paper.now - timedelta(seconds=dice.randint(1, 60)))
            error = timedelta(days=dice.choice((-3, -1, 1, 3)) if "wrong clock" in paper.mishaps else 0)
            outcome = cron.crawl(server, paper.now + error)
            if run == 0:
                shutil.copytree(cron.state, backup)
            entries, truth = listed(cron.entries), paper.truth()
            wrong = sorted(path for path in {*entries, *truth} if entries.get(path) != truth.get(path))
            is_over = run >= ends + _RECOVERY - 1
            problems = {
                "silent fault": wrong and not outcome.exit_status,
                "false alarm": is_over and outcome.exit_status,
                "late recovery": is_over and wrong and outcome.exit_status,
            }
            for kind in filter(problems.get, problems):
                after = f"after {last}" if ends > 0 else "before any mishap"
                faults.append(f"{kind} in run {run}, {after}: {wrong[:3]} {outcome.problems}")
                tally[kind] += 1
            tally.update(runs=1, requests=len(server.hits))
            paper.now += STEP
    return tally, faults
