"""A site of tables. Each story shows two dates, and the first is not that of its publication."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tests.site_model.paper import STORIES as HEADLINES
from tests.support.crawling import read_entries
from tests.support.pages import NAME, prose
from tests.support.process import newsmap

TODAY = datetime.now(UTC).date()


@dataclass(frozen=True)
class Story:
    path: str
    headline: str
    day: date

    @property
    def other_day(self):
        return self.day - timedelta(days=20 + len(self.headline))


def stories(path="/story.php?id={}", ending=""):
    """Four are fresh."""
    ages = (0, 0, 1, 1, 14, 19, 25, 33, 40, 47, 55, 61)
    return [
        Story(path.format(each.number), each.headline + ending, TODAY - timedelta(days=age))
        for each, age in zip(HEADLINES, ages, strict=True)
    ]


STORIES = stories()


def written(day):
    return f"{day.day} {day:%B %Y}"


def frame(content, title=""):
    return (
        f'<html lang="en"><head><title>{f"{title} - " if title else ""}{NAME}</title></head><body><table><tr>'
        f'<td width="120"><a href="/">{NAME}</a><br><a href="/info.php">Who we are</a></td>'
        f"<td>{content}</td></tr></table></body></html>"
    )


def two_dates(story):
    return (
        f'<table><tr><td><font size="5"><b>{story.headline}</b></font></td></tr>'
        f"<tr><td>{written(story.other_day)}</td></tr><tr><td>{prose(story.path)}</td></tr>"
        f"<tr><td>Desk: {written(story.day)}</td></tr></table>"
    )


def paper(*kinds):
    """Its pages by path. Each kind is some stories and their template."""
    kinds = kinds or [(STORIES, two_dates)]
    pages = {story.path: frame(post(story), story.headline) for own, post in kinds for story in own}
    lists = (
        "".join(f'<li><a href="{each.path}">{each.headline}</a></li>' for each in own) for own, _ in kinds
    )
    pages["/"] = frame("".join(f"<ul>{items}</ul>" for items in lists))
    pages["/info.php"] = frame(f"<h2>Who we are</h2>{prose('info')}", "Who we are")
    return pages


def fresh(*kinds):
    return {each.path: (each.headline, str(each.day)) for own in kinds for each in own[:4]}


@dataclass
class Webmaster:
    server: object
    folder: Path

    @property
    def file(self):
        return self.folder / "newsmap.toml"

    def run(self, *arguments, **more):
        return newsmap(*arguments, cwd=self.folder, **more)

    def teach(self, story, *flags, status=0):
        result = self.run("teach", self.server.origin + getattr(story, "path", story), *flags, "--yes")
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    def listed(self, status=0):
        result = self.run("crawl", self.server.url)
        assert status in (None, result.returncode), result.stderr
        entries = read_entries(self.folder / "sitemaps")
        return {path: (each.title, each.published[:10]) for path, each in entries.items()}
