"""Time and memory as a site grows: python -m benchmarks.archive.scale crawl|export [--articles N]"""

import gzip
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.archive.measure import archive, cost_of
from benchmarks.archive.paper import serving

MEGABYTES = 300
SLOWDOWN = 1.2


def crawl(articles: int) -> bool:
    """Crawl a site of small articles, and one of a tenth of its size before and after, as the baseline."""
    per_article, peak = [], 0.0
    for size in (articles // 10, articles, articles // 10):
        with serving(size, heavy=False) as paper, TemporaryDirectory() as folder:
            cost = archive(paper, Path(folder))
        per_article.append(1000 * cost.seconds / size)
        peak = max(peak, cost.megabytes)
        print(
            f"{size:>9,} articles: {per_article[-1]:.2f} ms of CPU each, {cost.megabytes:.0f} MB", flush=True
        )
    before, large, after = per_article
    ratio = 2 * large / (before + after)
    print(f"An article of the large site takes {ratio:.2f} times as long.")
    return peak < MEGABYTES and ratio <= SLOWDOWN


def export(articles: int) -> bool:
    """Let the command finish a crawl that has read all its pages."""
    with serving(0, heavy=False) as empty, TemporaryDirectory() as name:
        state, out = Path(name, "state"), Path(name, "out")
        cost_of("-m", "benchmarks.archive.stored", empty.origin, articles, state)
        cost = cost_of("-m", "newsmap", "archive", empty.origin, "-q", "--state", state, "--out", out)
        counts = [
            gzip.decompress(shard.read_bytes()).count(b"<url>") for shard in out.glob("sitemap-[0-9]*.gz")
        ]
        size = (state / "archive.sqlite").stat().st_size
    print(f"{sum(counts):,} articles in {len(counts)} shards of up to {max(counts):,}")
    print(
        f"{cost.seconds:.0f} s of CPU, {cost.megabytes:.0f} MB; the state takes {size / 1e6:,.0f} MB of disk"
    )
    return sum(counts) == articles and cost.megabytes < MEGABYTES


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("crawl", "export"))
    parser.add_argument("--articles", type=int)
    arguments = parser.parse_args()
    job, articles = (crawl, 100_000) if arguments.job == "crawl" else (export, 1_000_000)
    return not job(arguments.articles or articles)


if __name__ == "__main__":
    sys.exit(main())
