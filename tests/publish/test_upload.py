"""The promises about files, held against every kind of place."""

import gzip
import itertools
import os
import re
import resource
import time
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import SecretStr

from newsmap_pipelines.atomic import temp_name
from newsmap_pipelines.errors import NewsmapError
from newsmap_pipelines.publish import upload
from newsmap_pipelines.publish.targets import open_target
from newsmap_pipelines.sitemap.files import SitemapFile
from newsmap_pipelines.sitemap.news_set import NEWS_SITEMAP, news_files
from tests.publish import sets
from tests.publish.sets import empty_meta, listed
from tests.support.crawling import SHARD_SIZE
from tests.support.process import FORKS, enter
from tests.support.programs import cut_off

SHARDS = [f"news-sitemap-{number}.xml" for number in (1, 2, 3)]
THEIRS = b'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>'


@pytest.fixture(autouse=True)
def _no_grace(monkeypatch):
    monkeypatch.setattr(upload, "GRACE_SECONDS", 0)


@cache
def stories(count, wording="Story"):
    """The files for `count` stories, with ten in a shard."""
    with patch(SHARD_SIZE, 10):
        return sets.stories.__wrapped__(count, wording=wording)


def publish(target, files, meta=None):
    return upload.publish(target, iter(files), family=news_files(NEWS_SITEMAP), meta=meta or empty_meta())


def contents(place):
    return {name: place.read(name) for name in place.names()}


def as_dict(files):
    return {file.name: file.content for file in files}


class Killed(BaseException):
    """No handler tidies up after it."""


class Watched:
    """A target that calls `after` each time that its folder has changed."""

    def __init__(self, target, after):
        self.location, self._target, self._after = target.location, target, after

    @contextmanager
    def connect(self):
        with self._target.connect() as self._folder:
            yield self

    def __getattr__(self, action):
        def act(*arguments):
            result = getattr(self._folder, action)(*arguments)
            if action in ("write_temp", "commit", "remove"):
                self._after()
            return result

        return act


def test_a_set_is_published_updated_and_shrunk(place):
    assert publish(place.target(), stories(25)) == [*SHARDS, NEWS_SITEMAP]
    assert contents(place) == as_dict(stories(25))
    place.write("keep.xml", b"mine")
    versions = {name: place.version(name) for name in place.names()}

    assert publish(place.target(), stories(25)) == []
    assert publish(place.target(), stories(26)) == [SHARDS[2]]
    assert [name for name in versions if place.version(name) != versions[name]] == [SHARDS[2]]

    assert publish(place.target(), stories(3)) == [NEWS_SITEMAP, *SHARDS]
    assert contents(place) == as_dict(stories(3)) | {"keep.xml": b"mine"}


@pytest.mark.parametrize(
    ("place", "before", "after"),
    [
        *(("local", *counts) for counts in ((9, 11), (21, 11), (11, 9))),
        *(pytest.param(kind, 21, 11, marks=pytest.mark.system) for kind in ("s3", "sftp", "ftp", "ftps")),
    ],
    indirect=["place"],
)
def test_an_interruption_at_any_step_loses_no_story_and_is_made_good(place, before, after):
    old, new = stories(before), stories(after, wording="Corrected")
    staying = set(listed(as_dict(old).get)) & set(listed(as_dict(new).get))
    meta = empty_meta()
    for last_step in itertools.count(1):
        publish(place.target(), old, meta)
        assert contents(place) == as_dict(old)
        steps = itertools.count(1)

        def die(steps=steps, last_step=last_step):
            if next(steps) == last_step:
                raise Killed

        try:
            publish(Watched(place.target(), die), new, meta)
            break
        except Killed:
            assert staying <= set(listed(place.read))
        publish(place.target(), new, meta)
        assert contents(place) == as_dict(new)
    assert last_step > 3


def upload_for_ever(env, out, password, versions, started):
    enter(env)
    target = open_target(out, SecretStr(password or ""))
    for files in itertools.cycle(versions):
        publish(target, files)
        started.set()


@pytest.mark.system
def test_a_reader_finds_every_story_while_uploads_are_killed(place):
    versions = sets.stories(1100, wording="Corrected"), sets.stories(1100)
    publish(place.target(), versions[1])
    for seconds in (0.1, 0.25):
        arguments = dict(os.environ), place.out, place.password, versions, (started := FORKS.Event())
        (process := FORKS.Process(target=upload_for_ever, args=arguments)).start()
        try:
            assert started.wait(60)
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                assert len(listed(place.read)) == 1100
        finally:
            process.kill()
            process.join()
        assert len(listed(place.read)) == 1100
    publish(place.target(), stories(3))
    assert contents(place) == as_dict(stories(3))


def test_deleted_and_damaged_files_are_made_good(place):
    meta = empty_meta()
    publish(place.target(), stories(25), meta)
    place.delete(SHARDS[0])
    place.write(SHARDS[1], b"")
    place.write(SHARDS[2], place.read(SHARDS[2]).replace(b"Story", b"Storm"))
    place.write(NEWS_SITEMAP, b"\0" * 400)
    assert publish(place.target(), stories(25), meta) == [*SHARDS, NEWS_SITEMAP]
    assert contents(place) == as_dict(stories(25))


@pytest.mark.parametrize("content", [THEIRS, b"notes"], ids=["sitemap", "text"])
def test_another_programs_file_stops_the_job_before_any_change(place, content):
    place.write(NEWS_SITEMAP, content)
    with pytest.raises(
        NewsmapError, match=r"news-sitemap\.xml is there already, and newsmap did not write it"
    ):
        publish(place.target(), stories(11))
    assert contents(place) == {NEWS_SITEMAP: content}


def test_only_our_own_surplus_and_temporary_files_are_removed(place):
    others = {"news-sitemap-7.xml": THEIRS, temp_name("sitemap-1.xml.gz"): b"an archive run's"}
    for name, content in others.items():
        place.write(name, content)
    publish(place.target(), stories(3))
    assert contents(place) == as_dict(stories(3)) | others


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped"])
def test_a_sound_sitemap_put_in_the_place_of_ours_is_left_alone(local, pack):
    meta = empty_meta()
    publish(local.target(), stories(3), meta)
    local.write(NEWS_SITEMAP, theirs := pack(THEIRS))
    with pytest.raises(NewsmapError, match="did not write it"):
        publish(local.target(), stories(4), meta)
    assert local.read(NEWS_SITEMAP) == theirs


@pytest.mark.parametrize(
    "kind", ["local", *(pytest.param(kind, marks=pytest.mark.system) for kind in ("sftp", "ftp"))]
)
def test_the_web_server_can_read_whatever_the_umask(request, kind):
    place = request.getfixturevalue(kind)
    publish(place.target(), stories(3))
    paths = (place.folder.parent, place.folder, place.folder / NEWS_SITEMAP)
    assert [path.stat().st_mode & 0o777 for path in paths] == [0o755, 0o755, 0o644]


@pytest.mark.parametrize("kind", ["local", pytest.param("sftp", marks=pytest.mark.system)])
def test_a_link_is_not_replaced(request, kind):
    place = request.getfixturevalue(kind)
    place.write("elsewhere.xml", stories(3)[0].content)
    (place.folder / NEWS_SITEMAP).symlink_to("elsewhere.xml")
    with pytest.raises(NewsmapError, match="is a link"):
        publish(place.target(), stories(4))
    assert (place.folder / NEWS_SITEMAP).is_symlink()


def test_a_full_disk_leaves_the_old_set_whole(local, monkeypatch):
    publish(local.target(), stories(25))
    writes = itertools.count(1)

    def fsync(_):
        if next(writes) == 3:
            raise OSError(28, os.strerror(28))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(NewsmapError, match="No space left"):
        publish(local.target(), stories(25, wording="Corrected"))
    assert contents(local) == as_dict(stories(25))


def test_a_reader_of_the_old_index_has_time_to_fetch_its_shards(local, monkeypatch):
    publish(local.target(), stories(11))
    during_the_wait = []
    monkeypatch.setattr(time, "sleep", lambda _: during_the_wait.append(contents(local)))
    publish(local.target(), stories(3))
    assert during_the_wait == [as_dict(stories(11)) | as_dict(stories(3))]


@pytest.mark.system
def test_s3_objects_have_their_content_types(s3):
    files = [SitemapFile("sitemap-1.xml.gz", gzip.compress(THEIRS)), SitemapFile("sitemap.xml", THEIRS)]
    upload.publish(s3.target(), files, family=re.compile("sitemap.*"), meta=empty_meta())
    assert [s3.get(file.name)["ContentType"] for file in files] == ["application/gzip", "application/xml"]
    assert "ContentEncoding" not in s3.get("sitemap-1.xml.gz")


@pytest.mark.system
def test_s3_takes_more_shards_than_a_process_may_open_files(s3):
    files = [SitemapFile(f"sitemap-{month}.xml.gz", gzip.compress(THEIRS)) for month in range(300)]
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))  # The default of macOS.
    try:
        upload.publish(s3.target(), files, family=re.compile("sitemap.*"), meta=empty_meta())
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert s3.names() == as_dict(files).keys()


@settings(max_examples=15)
@given(counts=st.lists(st.sampled_from([1, 3, 9, 11, 21, 25]), min_size=2, max_size=4))
def test_no_sequence_of_sets_ever_shows_fewer_stories_than_it_should(tmp_path_factory, counts):
    folder = tmp_path_factory.mktemp("out")
    target = open_target(str(folder))
    publish(target, stories(counts[0]))
    for before, after in itertools.pairwise(counts):

        def look(least=min(before, after)):  # noqa: B008
            assert len(listed(lambda name: (folder / name).read_bytes())) >= least

        publish(Watched(target, look), stories(after))
        assert {path.name for path in folder.iterdir()} == as_dict(stories(after)).keys()


@pytest.mark.system
@pytest.mark.parametrize(("kind", "after"), [("sftp", 100_000), ("ftp", 300)])
def test_a_dropped_connection_is_a_clear_failure_and_is_made_good(request, home, kind, after):
    place = request.getfixturevalue(kind)
    publish(place.target(), sets.stories(1100))
    direct, port = place.out, urlsplit(place.out).port
    with cut_off(port, after=after) as relay:
        if (known := home / ".ssh/known_hosts").exists():
            known.write_text(known.read_text() + known.read_text().replace(f":{port} ", f":{relay} "))
        place.out = direct.replace(f":{port}/", f":{relay}/")
        with pytest.raises(NewsmapError, match=r"Publishing to .* failed: \w"):
            publish(place.target(), sets.stories(1100, wording="Corrected"))
    assert len(listed(place.read)) == 1100
    assert any(name.endswith(".tmp") for name in place.names())
    place.out = direct
    publish(place.target(), stories(26))
    assert contents(place) == as_dict(stories(26))
