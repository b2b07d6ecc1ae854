import pytest

from newsmap.config.sources import load
from newsmap.fetch.site import Site
from newsmap_pipelines.errors import UsageError


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sites").mkdir()
    return tmp_path / "sites" / "post.toml"


def test_a_flag_beats_a_variable_which_beats_the_file(file, monkeypatch):
    file.write_text('name = "File"\nconcurrency = 3\ndelay = 1')
    monkeypatch.setenv("NEWSMAP_NAME", "Variable")
    monkeypatch.setenv("NEWSMAP_CONCURRENCY", "4")
    config = load(file, name="Flag", delay=None)
    assert (config.name, config.concurrency, config.delay) == ("Flag", 4, 1)


def test_paths_start_at_the_file_unless_they_were_typed(file, tmp_path):
    file.write_text('out = "public"')
    config = load(file, urls="list.txt")
    assert config.out == str(file.parent / "public")
    assert (config.state, config.urls) == (file.parent / ".newsmap", tmp_path / "list.txt")


def test_a_file_is_read_as_people_type_and_save_it(file):
    text = 'URL = "News.Example"\r\npublic-url = "https://cdn.example/m"\r\ntimezone = "america/new york"\r\nexclude = "/ads/"'
    file.write_text(text, encoding="utf-8-sig")
    config = load(file)
    assert (config.url, config.public_url) == ("https://news.example/", "https://cdn.example/m")
    assert (str(config.timezone), config.exclude) == ("America/New_York", ("/ads/",))


@pytest.mark.parametrize(
    "line",
    [
        'auth = "s3cret"',
        'url = "https://ed:s3cret@news.example"',
        'headers = {X = "s3cret\\nY: 1"}',
        'headers = "s3cret"',
    ],
)
def test_a_mistake_in_a_secret_does_not_show_it(file, line):
    file.write_text(line)
    with pytest.raises(UsageError) as refusal:
        load(file)
    assert line.split()[0] in str(refusal.value)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("start", "target", "is_own"),
    [
        ("https://www.news.example/", "https://news.example/", True),
        ("http://news.example/", "https://www.news.example/", True),
        ("https://news.example/", "http://news.example/", False),
        ("http://news.example/", "https://news.example:8443/", False),
        ("https://news.example/", "https://m.news.example/", False),
        ("https://news.example/", "https://news.example:8443/", False),
    ],
)
def test_a_start_address_may_redirect_to_its_www_or_https_form(start, target, is_own):
    site = Site(start)
    assert not site.may_fetch(target)
    site.admit_form(start, target)
    assert site.may_fetch(target) is is_own
