"""A site of random shape, with the faults that it has at the moment."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

from tests.support import pages
from tests.support.server import Reply, Server, redirect

TOKEN = "t0k3n-9f8e7d"
CACHED_FOR = timedelta(hours=6)
_PAGE_SIZE = 10
_NOTICE = "<html><title>Back soon</title><h1>We will be back very soon</h1>" + pages.prose("works")
_CONSENT = f"<article><h1>We value your privacy</h1>{pages.prose('consent')}</article>"
_DRAFT_AGE = timedelta(days=3)

ON_STORIES = {
    "consent wall": lambda page: re.sub("<article>.*</article>", _CONSENT, page),
    "maintenance page": lambda _: _NOTICE,
    "noindex": lambda page: page.replace("</head>", '<meta name="robots" content="noindex"></head>'),
    "redirect": lambda _: redirect("/notice", 302),
    "not found": lambda _: None,
    "cut off": lambda page: Reply(page[: page.index("</h1>") - 9], headers={"Connection": "close"}),
}


@dataclass
class Story:
    number: int
    section: str
    published: datetime
    is_draft: bool = False
    redated: datetime | None = None
    gone: Reply | None = None
    only_in: str | None = None
    """The one kind of list that shows it."""

    @property
    def headline(self):
        return f"Council holds its vote number {self.number}"


class ShapedPaper:
    def __init__(self, dice, out, most_a_day, most_sections):
        self.now, self.faults, self.name, self._dice, self._out = pages.NOW, set(), pages.NAME, dice, out
        self.has_feed, self.has_sitemap, self.has_private_feed = (
            dice.random() < share for share in (0.6, 0.5, 0.3)
        )
        self.shows_local_time = self.has_feed and dice.random() < 0.5
        self.zone = timezone(timedelta(hours=dice.choice((-7, -3, 3, 9))))
        self.a_day = round(5 * (most_a_day / 5) ** dice.random())
        names = [
            "".join(chr(ord("a") + int(digit)) for digit in f"{n:04}")
            for n in range(dice.randint(4, most_sections))
        ]
        self.sections, self.empty_sections = names[2:], names[:2]
        self.stories, self.stamp, self.generation = [], None, 0
        for back in range(3 * self.a_day + 3 * len(self.sections), 0, -1):
            self.publish(self.now - timedelta(days=back / self.a_day, seconds=7))
        self.server = Server(fallback=self._dated_reply, etags=True)

    def publish(self, when, section=None, only_in=None):
        when = when.replace(microsecond=0, second=0 if self.shows_local_time else when.second)
        section = section or self._dice.choice(self.sections)
        self.stories.append(
            Story(len(self.stories), section, when, "draft dates" in self.faults, only_in=only_in)
        )
        return self.stories[-1]

    def end_faults(self):
        self.faults, self.stamp = set(), None
        for story in self.stories:
            story.is_draft = False

    def path(self, story):
        return f"/{story.section}/report-from-town{'-again' * self.generation}-{story.number}"

    def fresh(self):
        cutoff = self.now - timedelta(hours=48)
        return [story for story in self.stories if story.published >= cutoff and not story.gone]

    def _date(self, story):
        if self.stamp and story.published < self.stamp:
            return self.stamp.astimezone(self.zone)
        return (story.redated or story.published - _DRAFT_AGE * story.is_draft).astimezone(self.zone)

    def _dated_reply(self, hit):
        reply = self._reply(hit) or Reply("<title>Not found</title>", 404)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        reply.headers["Date"] = format_datetime(self.now, usegmt=True)
        if self._is_cached(hit):
            reply.headers["Age"] = str(CACHED_FOR.seconds)
        return reply

    def _is_cached(self, hit):
        return "page cache" in self.faults and not re.search(r"\?|report-from|news-sitemap", hit.path)

    def _shown(self, hit, place):
        """The newest first."""
        as_of = self.now - CACHED_FOR * self._is_cached(hit)
        stories = (story for story in reversed(self.stories) if story.only_in in (None, place))
        return [story for story in stories if story.published <= as_of and not story.gone]

    def _reply(self, hit):
        if "outage" in self.faults:
            return Reply("Service unavailable", 503)
        if found := re.fullmatch(r"/\w+/report-from-town[a-z-]*(\d+)", hit.path):
            return self._story(self.stories[int(found[1])], hit.path)
        match hit.path.partition("?")[0].strip("/").split("/"):
            case [""]:
                return self._list("Home", self._shown(hit, "home")[:12])
            case ["notice"]:
                return _NOTICE
            case [name] | [name, "page", _] if name in self.sections + self.empty_sections:
                number = int("".join(re.findall(r"(?<=page/)\d+", hit.path)) or 1)
                stories = [story for story in self._shown(hit, "section") if story.section == name]
                onward = f'<a href="/{name}/page/{number + 1}/">Older stories</a>' * (
                    len(stories) > number * _PAGE_SIZE
                )
                return self._list(name, stories[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE], onward)
        return self._for_machines(hit)

    def _for_machines(self, hit):
        origin = self.server.origin
        match hit.path.partition("?")[0].strip("/").split("/"):
            case ["robots.txt"]:
                return (
                    f"Sitemap: {origin}/news-sitemap.xml\n"
                    + f"Sitemap: {origin}/all.xml\n" * self.has_sitemap
                )
            case ["news-sitemap.xml"] if "lost proxy rule" not in self.faults:
                file = self._out / "news-sitemap.xml"
                return Reply(file.read_bytes()) if file.exists() else None
            case ["all.xml"] if self.has_sitemap:
                stories = self._shown(hit, "sitemap")[:100]
                return pages.sitemap(*((origin + self.path(story), self._date(story)) for story in stories))
            case ["feed"] if self.has_feed:
                return (
                    Reply(status=304)
                    if "feed says 304" in self.faults and hit.headers["If-None-Match"]
                    else self._feed(hit)
                )
            case ["private"] if hit.path.endswith(TOKEN):
                return self._feed(hit, f"?k={TOKEN}")
        return None

    def _story(self, story, path):
        if story.gone or path != self.path(story):
            return story.gone
        when = self._date(story)
        page = pages.story(story.headline, f"{when:%Y-%m-%dT%H:%M}" if self.shows_local_time else when)
        change = next((ON_STORIES[fault] for fault in sorted(self.faults) if fault in ON_STORIES), str)
        return change(page.replace(pages.NAME, self.name))

    def _feed(self, hit, query=""):
        label = UTC if "feed in a wrong zone" in self.faults else self.zone
        stories = self._shown(hit, "feed")[:20]
        items = (
            (self.server.origin + self.path(own) + query, self._date(own).replace(tzinfo=label))
            for own in stories
        )
        return pages.rss(*items)

    def _list(self, title, stories, onward=""):
        menu = " ".join(
            f'<a href="/{name}/">{name}</a>' for name in sorted(self.sections + self.empty_sections)
        )
        teasers = "".join(
            f'<li><h2><a href="{self.path(own)}">{own.headline}</a></h2></li>' for own in stories
        )
        head = f"<title>{title} | {self.name}</title>{pages.feed_link('/feed') * self.has_feed}"
        return f'<html lang="en"><head>{head}</head><nav>{menu}</nav><main><ul>{teasers}</ul>{onward}</main>'
