import pytest

from newsmap.config.sources import load
from newsmap_pipelines.errors import UsageError
from tests.sitemap.samples import HOME

OFFERED = {"keywords": "mill, flour", "access": "Subscription", "caption": "The wheel, turning"}


@pytest.fixture
def settings(tmp_path):
    def read(text):
        (tmp_path / "newsmap.toml").write_text(text)
        return load(tmp_path / "newsmap.toml")

    return read


def test_all_tags_are_off_by_default(settings):
    assert settings('[[tag_rules]]\ngenres = "Blog"').tags_for(HOME, OFFERED) == {}


def test_lists_add_up_and_the_first_rule_gives_a_single_value(settings):
    config = settings("""
        tags = ["keywords", "access", "genres", "caption"]
        tag_rules = [
            {pattern = "/opinion/", genres = "Opinion", access = "Registration", keywords = "views, mill"},
            {genres = "Blog", title = "Not turned on"},
        ]""")
    assert config.tags_for(f"{HOME}opinion/1", OFFERED) == OFFERED | {
        "keywords": "views, mill, flour",
        "access": "Registration",
        "genres": "Opinion, Blog",
    }
    assert config.tags_for(f"{HOME}sport/1", OFFERED) == OFFERED | {"genres": "Blog"}


@pytest.mark.parametrize(
    ("tag", "typed", "value"),
    [
        ("genres", '["op-ed", "Press Release"]', "OpEd, PressRelease"),
        ("genres", '"OPED,satire, "', "OpEd, Satire"),
        ("access", '" subscription"', "Subscription"),
        ("stock_tickers", '"nasdaq: abcd, TYO:7203"', "NASDAQ:ABCD, TYO:7203"),
        ("keywords", '["election", 2030]', "election, 2030"),
    ],
)
def test_values_are_taken_as_people_type_them(settings, tag, typed, value):
    assert settings(f'tags = "{tag}"\n[[tag_rules]]\n{tag} = {typed}').tags_for(HOME, {}) == {tag: value}


@pytest.mark.parametrize("typed", ["Keywords, image:geo-location", '["keywords", "geo_location"]'])
def test_tags_come_from_a_variable(settings, monkeypatch, typed):
    monkeypatch.setenv("NEWSMAP_TAGS", typed)
    assert settings("").tags == ("keywords", "geo_location")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('genres = "Gossip"', "Choose from PressRelease"),
        ('access = "Free"', "Subscription or Registration"),
        ('stock_tickers = "A:1,A:2,A:3,A:4,A:5,A:6"', "up to 5"),
        ('license = "CC-BY"', "not an absolute URL"),
        ('caption = " "', "is empty"),
    ],
)
def test_wrong_value_names_its_tag_and_the_fix(settings, line, message):
    with pytest.raises(UsageError, match=f"tag_rules.{line.split()[0]}: .*{message}"):
        settings(f"[[tag_rules]]\n{line}")
