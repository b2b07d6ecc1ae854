from dataclasses import replace
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmap.redirects.matching import compare
from newsmap_pipelines.items import Article

at = datetime.fromisoformat
OLD = Article(
    url="https://news.example/2019/03/mill-reopens.html",
    headline="“Mill” reopens – at last",
    published=at("2019-03-04T10:00:20+01:00"),
    image="https://news.example/mill.jpg",
    fingerprint="mill",
)
NEW = replace(OLD, url="https://news.example/story/812", fingerprint="another template")
SAME_SLUG = "https://news.example/local/mill-reopens-1234567/"


def findings(old, new):
    return [finding.rule for finding in compare(old, new).findings]


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"headline": '"MILL" reopens - at last'}, []),
        ({"published": at("2019-03-04T09:00:00Z")}, []),
        ({"published": date(2019, 3, 4)}, []),
        ({"headline": "The mill is back", "url": SAME_SLUG}, []),
        ({"published": at("2019-03-04T10:00:20Z")}, ["re-dated"]),
        ({"published": at("2030-01-01T00:00:00Z")}, ["re-dated"]),
        ({"published": None}, ["re-dated"]),
        ({"image": None}, ["image-lost"]),
    ],
)
def test_an_article_is_found_again_after_what_a_move_does_to_it(changes, found):
    new = replace(NEW, **changes)
    assert [(pair.old, pair.new) for pair in compare([OLD], [new]).redirects] == [(OLD, new)]
    assert findings([OLD], [new]) == found


def test_two_equal_candidates_are_both_named_and_neither_is_chosen():
    twin = replace(NEW, url="https://news.example/story/813")
    result = compare([OLD], [NEW, twin])
    [finding] = result.findings
    assert (result.pairs, finding.rule) == ([], "ambiguous")
    assert NEW.url in finding.text and twin.url in finding.text


def test_next_years_story_does_not_stand_in_for_a_lost_one():
    kept = Article(
        url="https://news.example/1",
        headline="Budget passed",
        published=at("2018-01-01T10:00Z"),
        fingerprint="budget",
    )
    later = replace(NEW, published=at("2030-03-04T10:00Z"))
    assert findings([kept, OLD], [kept, later]) == ["ambiguous"]


def test_a_reused_address_is_no_match_and_is_never_redirected():
    old = replace(OLD, url="https://news.example/node/5")
    stranger = Article(
        url=old.url, headline="Ferry strike ends", published=at("2020-01-01T10:00Z"), fingerprint="ferry"
    )
    assert findings([old], [stranger]) == ["missing"]
    assert findings([old], [stranger, NEW]) == ["address-taken"]
    assert compare([old], [stranger, NEW]).redirects == []


def test_an_address_that_stays_needs_no_redirect_unless_the_host_changes():
    assert compare([OLD], [replace(OLD, url=OLD.url.replace("//", "//www."))]).redirects == []
    assert compare([OLD], [replace(OLD, url=OLD.url.replace("news.", "post."))]).redirects


@given(
    st.lists(st.tuples(st.sampled_from("ABC"), st.integers(1, 4), st.booleans(), st.booleans()), max_size=12)
)
def test_no_pair_is_wrong_whichever_articles_are_lost_or_added(stories):
    def site(name, column):
        return [
            Article(
                url=f"https://news.example/{name}/{n}",
                headline=each[0],
                published=date(2019, 3, each[1]),
                fingerprint=f"text {n}",
            )
            for n, each in enumerate(stories)
            # Two stories of one headline and day cannot be told apart unless a site has both.
            if each[column] or sum(other[:2] == each[:2] for other in stories) > 1
        ]

    old, new = site("old", 2), site("new", 3)
    result = compare(old, new)
    shared = {each.fingerprint for each in old} & {each.fingerprint for each in new}
    assert {pair.old.fingerprint for pair in result.pairs} >= shared
    assert not shared or all(pair.old.fingerprint == pair.new.fingerprint for pair in result.pairs)
    assert len(result.pairs) + len(result.unpaired) == len(old)


def test_headlines_that_differ_in_a_vowel_sign_are_not_the_same():
    old, new = replace(OLD, headline="दिल"), replace(NEW, headline="दाल")
    assert not compare([old], [new]).pairs
    assert compare([old], [replace(new, headline="‘दिल’")]).pairs
