"""Whole sites that real CMSs have made, with only their URL given."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.system

SAMPLE = ["00lt00", "deliveroo", "ogs-site", "pythonpt", "rce-website", "vietnamvac"]


def judged(shared, judge, *arguments):
    newsmap = Path(sys.executable).with_name("newsmap")
    command = [sys.executable, shared / "sites" / judge, "--misses", *arguments, "--", newsmap]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_news_sitemap_of_every_recorded_site_is_exact(shared):
    result = judged(shared, "judge.py")
    assert result.returncode == 0, result.stdout + result.stderr


def test_so_is_that_of_the_larger_systems_but_for_one_that_shows_no_dates(shared):
    output = judged(shared, "judge.py", "--folder", shared / "sites/recorded-more").stdout
    assert "11 of 12 exact, 0 silently wrong" in output, output


def test_runs_on_a_site_with_a_feed_that_only_a_sample_finds_give_the_same_entries(shared):
    command = [sys.executable, "-m", "benchmarks.repeatability", "--shared", shared, "lab"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_doubt_about_the_copy_of_a_listed_story_raises_no_alarm(shared):
    result = judged(shared, "judge.py", "--archive", "serendipity-2k11")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("mode", [[], ["--archive"]], ids=["news", "archive"])
def test_a_sample_of_the_published_sites_is_right_without_their_feeds(shared, mode):
    result = judged(shared, "published.py", *mode, "--without", "feeds", *SAMPLE)
    assert result.returncode == 0, result.stdout + result.stderr
