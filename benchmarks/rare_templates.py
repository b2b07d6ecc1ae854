"""What becomes of stories whose template is rare on their site, and of other pages beside them.

A few pages of one real site are moved, with their teasers, into a folder of another. No feed names them.
"""

import random
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

from benchmarks.fitting.examples import SETTINGS, Example, read_recording
from newsmap.evidence.mentions import NO_MENTIONS, by_url, mentions_on
from newsmap.evidence.page import Evidence
from newsmap.evidence.urls import is_home
from newsmap.extract import learn, settle
from newsmap_pipelines.urls import origin, path_and_query

_MOVED = (1, 3, 6)  # Stories.
_OTHERS = 8  # Pages that move with them, and are no stories.
_ENOUGH = 10  # A site with fewer stories has no usual template.


def originals(site: Example, *, is_story: bool) -> list[Evidence]:
    pages = (page for page in site.pages if site.labels[page.url].is_story is is_story)
    own = (page for page in pages if not page.canonical or page.canonical.value == page.url)
    return [page for page in own if not (is_home(page.url) or page.noindex)]


def outcomes(moved: list[Evidence], source: Example, site: Example, *, has_feeds: bool) -> Iterator[str]:
    teasers, earlier = (
        by_url(link for page in own.pages for link in mentions_on(page)) for own in (site, source)
    )
    mentions, pages = by_url([*teasers.items(), *(site.feeds.items() if has_feeds else ())]), []
    for page in moved:
        url = f"{origin(site.pages[0].url)}/second{path_and_query(page.url)}"
        pages.append(page.model_copy(update={"url": url, "canonical": None}))
        mentions[url] = earlier.get(page.url, NO_MENTIONS)
    profile = learn(site.pages + pages, mentions)
    for reading in (settle(page, SETTINGS, profile) for page in pages):
        yield "listed" if reading.article else "left out in doubt" if reading.doubt else "left out"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/sites/published"))
    with ProcessPoolExecutor() as pool:
        sites = list(pool.map(read_recording, sorted(parser.parse_args().folder.glob("*.json.xz"))))
    sites = [site for site in sites if len(originals(site, is_story=True)) >= _ENOUGH]
    chance, counts = random.Random(0), Counter[tuple[bool | None, str]]()
    for site, count, has_feeds in product(sites, _MOVED, (False, True)):
        source = chance.choice([other for other in sites if other.family != site.family])
        stories, others = (originals(source, is_story=kind) for kind in (True, False))
        moved = chance.sample(stories, count) + chance.sample(others, min(len(others), _OTHERS))
        truth = (source.labels[page.url].is_story for page in moved)
        counts.update(zip(truth, outcomes(moved, source, site, has_feeds=has_feeds), strict=True))
    for (is_story, outcome), count in sorted(counts.items()):
        print(f"{count} {'stories' if is_story else 'other pages'} are {outcome}")


if __name__ == "__main__":
    main()
