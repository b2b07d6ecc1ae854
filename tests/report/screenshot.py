"""Makes docs/report.png from half a day of real runs on the demo's paper.

Run it as `python -m tests.report.screenshot`.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from newsmap.config import Config
from newsmap.demo import paper
from newsmap.news.saved import read_state
from newsmap.report.page import write_report
from tests.report.browser import chromium, view
from tests.support.crawling import Operator
from tests.support.server import Reply, Server

RUNS, EVERY = 48, timedelta(minutes=15)


def replay(folder, end):
    """Crawl the paper as it grows, with the clock set to each moment. Returns the report's path."""
    stories, operator = paper.stories(end), Operator(folder)
    with Server(etags=True) as server:
        for moment in (end - EVERY * ago for ago in reversed(range(RUNS))):
            online = [story for story in stories if story.published <= moment or story.left_out == "future"]
            for path, file in paper.pages(online, server.origin).items():
                server.pages[path] = Reply(file.content, headers={"Content-Type": file.media_type})
            operator.crawl(server, moment)
    pictures = {server.origin + path: png for path, png in paper.pictures(stories).items()}
    with read_state(Config(state=operator.state)) as state:
        write_report(state, folder / "report.html", end + timedelta(minutes=3), pictures)
    return folder / "report.html"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chromium() as browser:
        report = replay(Path(scratch), datetime.now(UTC).replace(hour=16, minute=30, second=0))
        view(browser, report, width=1200, height=1130)
        browser.save_screenshot("docs/report.png")
