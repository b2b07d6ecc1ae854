import csv
import json

import pytest

from tests.archive.paper import archive, front, numbered, paper, path_of, table
from tests.support.process import newsmap
from tests.support.server import redirect


@pytest.fixture
def moved(serve, tmp_path):
    """A site that was archived, moved, and archived again. Story 9 was lost on the way."""
    site = serve(paper(10))
    archive(tmp_path, site.url, "--state", "old")
    site.pages = {f"/story/{number}": numbered(number) for number in range(9)}
    site.pages["/"] = front(*site.pages)
    archive(tmp_path, site.url, "--state", "new")
    return site


def test_the_map_is_printed_and_the_lost_story_is_named(moved, tmp_path):
    result = newsmap("redirects", "old", "new", cwd=tmp_path)
    assert result.returncode == 3
    assert [(row["old_url"], row["new_url"]) for row in csv.DictReader(result.stdout.splitlines())] == [
        (moved.origin + path_of(number), f"{moved.origin}/story/{number}") for number in range(9)
    ]
    [row] = table(tmp_path / "new/redirects-review.csv")
    assert (row["finding"], row["old_url"]) == ("missing", moved.origin + path_of(9))
    assert row["old_url"] in result.stderr


def test_verify_names_each_kind_of_fault(moved, tmp_path):
    moved.pages |= {
        path_of(0): redirect("/story/0"),
        path_of(1): redirect("/story/1", 308),
        path_of(2): redirect("/story/2", 302),
        path_of(3): redirect("/between"),
        "/between": redirect("/story/3"),
        path_of(4): redirect("/story/0"),
        path_of(5): numbered(5),
        path_of(6): redirect(path_of(6)),
        path_of(7): redirect("/story/7"),
        "/story/7": None,
        path_of(9): redirect("/"),
    }
    result = newsmap("redirects", "old", "new", "--verify", "--json", cwd=tmp_path)
    assert result.returncode == 1
    assert sorted(
        (int(each["old_url"][-1]), each["kind"]) for each in json.loads(result.stdout)["findings"]
    ) == [
        (2, "temporary"),
        (3, "chain"),
        (4, "wrong-target"),
        (5, "still-200"),
        (6, "loop"),
        (7, "broken-target"),
        (8, "not-found"),
        (9, "wrong-target"),
    ]


def test_a_move_is_rehearsed_on_staging_without_a_request_to_the_old_site(serve, tmp_path):
    live = serve(paper(2))
    archive(tmp_path, live.url, "--state", "old")
    staging = serve({"/": front("/story/0", "/story/1"), "/story/0": numbered(0), "/story/1": numbered(1)})
    archive(tmp_path, staging.url, "--state", "new", "--list-as", live.origin)
    staging.pages |= {path_of(0): redirect(f"{live.origin}/story/0"), path_of(1): redirect("/story/1")}
    live.hits.clear()
    result = newsmap("redirects", "old", "new", "--verify", "--at", staging.origin, cwd=tmp_path)
    assert (result.returncode, result.stdout, live.hits) == (0, "Requested 2 old URLs: 0 faults.\n", [])


def test_a_folder_without_an_archive_is_refused(tmp_path):
    result = newsmap("redirects", "old", "new", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no archive.sqlite in old" in result.stderr
