"""The figures that no change to the rules may fall below, on real pages."""

import pytest

from benchmarks.accuracy import NEWSMAP, score

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def results(shared):
    return score(NEWSMAP, shared / "corpus")


@pytest.mark.parametrize(
    ("pages", "field", "least_right", "most_wrong"),
    [
        ("modern", "article", 99, 1),
        ("modern", "headline", 96, 4),
        ("modern", "minute", 97, 3),
        ("modern", "language", 98, 2),
        ("modern", "image", 93, 7),
        ("worldwide", "day", 92, 4),
        ("legacy", "headline", 85, 15),
        ("legacy", "day", 83, 9),
        ("fronts", "article", 95, 5),
    ],
)
def test_the_share_in_percent(results, pages, field, least_right, most_wrong):
    counts = results[pages]["fields"][field]
    total = sum(counts.values())
    assert 100 * counts["right"] >= least_right * total
    assert 100 * counts["wrong"] <= most_wrong * total
