"""Whether the runs of a cron line list each new story of a real site: python -m benchmarks.arrivals

A recording shows one moment. This takes its latest stories away, with their teasers and their entries in
feeds, and publishes them again one by one, each at its own time.
"""

import re
import runpy
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote, urldefrag, urljoin

import lxml.html

from newsmap_pipelines.messages import Severity
from tests.support.crawling import Entry
from tests.support.direct import DirectOperator
from tests.support.server import Hit, Reply, Server, redirect

ARRIVALS = 4  # On most sites, these are all on the first page of a list.
MINUTES = (5, 35, 65)  # From a story's publication to each run that may list it.
_TEASER_LEVELS = 4
_PROTECTED = {0xDC00 + byte: 0xF700 + byte for byte in range(128, 256)}  # lxml takes no undecoded bytes.
_RESTORED = {stand_in: code for code, stand_in in _PROTECTED.items()}
_FEED_ENTRY = re.compile(r"<(item|entry|url)[\s>].*?</\1>", re.S)
_ENTRY_URL = re.compile(r"""<(?:link|loc)>\s*([^<\s]+)|<link[^>]*href=["']([^"']+)""")


class Replay:
    """The responses of a recording, without the stories that are `unpublished`."""

    def __init__(self, judge: dict, site: dict, origin: str) -> None:
        self._judge, self._site, self._origin = judge, site, origin
        self._stories = {address: story for story in site["stories"] for address in story["addresses"]}
        self.unpublished: list[dict] = []

    def reply(self, hit: Hit) -> Reply | None:
        address = self._address(hit.path, "/")
        if address not in self._site["responses"] or self._stories.get(address) in self.unpublished:
            return None
        status, kind, body = self._site["responses"][address]
        if status == 301:
            return redirect(kind.replace(self._site["origin"], self._origin))
        if self._judge["FEED"].search(body[:1500]) or "<urlset" in body[:1500]:
            body = _FEED_ENTRY.sub(partial(self._published_entry, address), body)
        elif "html" in kind and self.unpublished and body.strip():
            body = self._without_teasers(body, address)
        body = body.replace(self._site["origin"], self._origin)
        return Reply(body.encode(errors="surrogateescape"), status, {"Content-Type": kind})

    def _address(self, link: str, base: str) -> str:
        url = urldefrag(urljoin(self._site["origin"] + quote(base, errors="replace"), link.strip())).url
        url = url.partition("?")[0] if self._site["ignores_queries"] else url
        return unquote(url).removeprefix(self._site["origin"])

    def _story_at(self, link: str, base: str) -> dict | None:
        try:
            address = self._address(link, base)
        except ValueError:
            return None
        status, target, _ = self._site["responses"].get(address, (404, "", ""))
        return self._stories.get(self._address(target, address) if status == 301 else address)

    def _published_entry(self, base: str, entry: re.Match[str]) -> str:
        links = ("".join(forms) for forms in _ENTRY_URL.findall(entry[0]))
        return "" if any(self._story_at(link, base) in self.unpublished for link in links) else entry[0]

    def _without_teasers(self, body: str, base: str) -> str:
        """A teaser is the largest box around a link that names no other story and is not the whole page."""
        markup = re.sub(r"<\?xml[^>]*>", "", body).translate(_PROTECTED).replace("&", "&amp;")
        root = lxml.html.document_fromstring(markup)
        stories = {
            link: self._story_at(unescape(link.get("href")), base) for link in root.xpath("//*[@href]")
        }
        if not (links := [link for link in stories if stories[link] in self.unpublished]):
            return body
        for link in links:
            box = link
            for outer in list(link.iterancestors())[:-2][:_TEASER_LEVELS]:
                has_others = any(stories.get(inner) not in (None, stories[link]) for inner in outer.iter("a"))
                if has_others or base in self._stories or len(outer.findall(".//a")) > 12:
                    break
                box = outer
            if box.getparent() is not None:
                box.drop_tree()
        return lxml.html.tostring(root, encoding="unicode").replace("&amp;", "&").translate(_RESTORED)


def time_of(story: dict) -> datetime:
    """When a story is surely out."""
    if story["instant"]:
        when = datetime.fromisoformat(story["instant"])
    else:
        when = datetime.fromisoformat(story["earliest"]) + timedelta(days=1)
    return when.replace(tzinfo=when.tzinfo or UTC).astimezone(UTC)


def outcomes(options: Namespace, file: Path) -> Counter[str]:
    judge = runpy.run_path(options.shared / "sites/published.py")
    site, counts = judge["load"](file, options.without), Counter[str]()
    dated = (story for story in site["stories"] if story["earliest"] and not story["optional"])
    with Server() as server, TemporaryDirectory() as folder:
        replay, cron = Replay(judge, site, server.origin), DirectOperator(Path(folder))
        server.fallback, replay.unpublished = replay.reply, sorted(dated, key=time_of)[-ARRIVALS:]
        crawl, last_run = partial(cron.crawl, server, url=server.origin + site["home"]), None
        while replay.unpublished:
            published = time_of(replay.unpublished[0])
            if last_run is None or last_run < published:
                crawl(last_run := published - timedelta(minutes=1))
            story, start = replay.unpublished.pop(0), max(published, last_run)
            for minutes in MINUTES:
                result = crawl(last_run := start + timedelta(minutes=minutes))
                if entry := _entry_of(story, cron):
                    break
            outcome = _outcome(judge, story, entry) + (", warned" if result.exit_status else ", exit 0")
            counts[outcome] += 1
            if outcome != "right, exit 0":
                truth = story["addresses"][0], story["headline"], story["instant"] or story["days"][0]
                records = filter(None, (cron.record(server.origin + path) for path in story["addresses"]))
                found = (entry.title, entry.published) if entry else [str(own.reason) for own in records]
                alarms = [own.text for own in result.problems if own.severity is not Severity.NOTE]
                print(f"{file.name}: {outcome}: {truth} {found} {alarms}", flush=True)
    return counts


def _entry_of(story: dict, cron: DirectOperator) -> Entry | None:
    entries = cron.entries if (cron.out / "news-sitemap.xml").exists() else {}
    return next((entry for path, entry in entries.items() if unquote(path) in story["addresses"]), None)


def _outcome(judge: dict, story: dict, entry: Entry | None) -> str:
    if entry is None:
        return "missed"
    has_headline = judge["plain"](entry.title) == judge["plain"](story["headline"])
    return "right" if has_headline and judge["has_right_day"](story, entry.published) else "misread"


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--without", choices=["feeds"])
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--folder", type=Path, help="other recordings")
    options = parser.parse_args()
    folder = options.folder or options.shared / "sites/published"
    files = [folder / f"{name}.json.xz" for name in options.names] or sorted(folder.glob("*.json.xz"))
    with ProcessPoolExecutor() as pool:
        counts = sum(pool.map(partial(outcomes, options), files), Counter[str]())
    print(f"{counts.total()} stories:", "; ".join(f"{count} {name}" for name, count in counts.most_common()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
