import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmap_pipelines.urls import (
    absolute,
    compile_pattern,
    first_match,
    is_marked_copy,
    normalize,
    original_of,
    url_key,
)

SITE = "https://news.example"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("/stadt/brücke", "/stadt/br%C3%BCcke"),
        ("/stadt/br%c3%bccke#top", "/stadt/br%c3%bccke"),
        ("/caf%E9", "/caf%E9"),
        ("/%7Eed/100%", "/%7Eed/100%"),
        ("news\\story.htm", "/x/news/story.htm"),
        (f"{SITE}/a/../b", "/b"),
        ("a//y", "/x/a//y"),
        ("/?a[b]=1|2&&c", "/?a[b]=1|2&&c"),
        ("/a%2Fb", "/a%2Fb"),
        ("HTTPS://user:pw@News.Example:443", "/"),
        (" ../a/./b\n", "/a/b"),
        ("/s.php?sec=3&utm_source=x&id=7&fbclid=y", "/s.php?sec=3&id=7"),
        ("/a;jsessionid=1F?PHPSESSID=2", "/a"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        ("/article.php?sid=20301230120000299", "/article.php?sid=20301230120000299"),
        ("/article.php?sid=1234", "/article.php?sid=1234"),
        ("/t.php?t=1&sid=0123456789abcdef0123456789abcdef", "/t.php?t=1"),
    ],
)
def test_a_url_is_spelled_as_a_browser_sends_it(written, expected):
    assert normalize(written, f"{SITE}/x/") == SITE + expected


@pytest.mark.parametrize(
    "written", ["mailto:a@b.example", "file:///etc/passwd", "http://[", "http://a b/", "http://x:port/"]
)
def test_other_things_are_no_web_address(written):
    assert normalize(written, SITE) is None


@pytest.mark.parametrize(
    ("written", "encoding", "expected"),
    [
        ("/парк?name=парк", "cp1251", f"{SITE}/%D0%BF%D0%B0%D1%80%D0%BA?name=%EF%E0%F0%EA"),
        ("/?q=ソ€", "cp932", f"{SITE}/?q=%83\\%26%238364%3B"),
        ("//faß.example/", "utf-8", "https://xn--fa-hia.example/"),
    ],
)
def test_a_query_is_in_the_pages_encoding_and_a_host_in_punycode(written, encoding, expected):
    assert normalize(written, SITE, encoding) == expected


@pytest.mark.parametrize(
    ("one", "other", "are_equal"),
    [
        ("/%d0%bf", "/п", True),
        ("/%7Eed?a=1|2&", "/~ed?a=1%7c2", True),
        ("/?q=it's", "/?q=it%27s", True),
        ("/a%2Fb", "/a/b", False),
        ("/A", "/a", False),
    ],
)
def test_spellings_share_a_key(one, other, are_equal):
    assert (url_key(absolute(one, SITE)) == url_key(absolute(other, SITE))) is are_equal


@given(st.text() | st.text("/?&=%#;.aA2é "))
def test_normalizing_twice_changes_nothing(text):
    if url := normalize(text, SITE):
        assert url.isascii()
        assert normalize(url) == url


@pytest.mark.parametrize(
    ("copy", "original", "is_marked"),
    [
        ("/a/7/amp/", "/a/7/", True),
        ("/amp/a/7", "/a/7", True),
        ("/a/7.print.html", "/a/7.html", True),
        ("/s.php?id=7&print=1", "/s.php?id=7", True),
        ("/s.php?id=7&page=2", "/s.php?id=7", True),
        ("/mill/2/", "/mill/", False),
        ("/story.php?ref=7", None, False),
        ("/mill-reopens", None, False),
    ],
)
def test_copies_are_known_by_their_form(copy, original, is_marked):
    assert (original_of(SITE + copy), is_marked_copy(SITE + copy)) == (
        original and SITE + original,
        is_marked,
    )


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("/sport/", "/sport/cup", True),
        ("/sport/", "/news/sport/cup", False),
        ("*/sport/", "/news/sport/cup", True),
        ("story.php?id=", "/story.php?id=7", True),
        ("*.pdf$", "/a.pdf?x", False),
        ("/brücke", "/br%C3%BCcke", True),
        (f"{SITE}/ads/*", "/ads/1", True),
        (r"re:^/\d{4}/", "/2030/mill", True),
    ],
)
def test_patterns(pattern, path, matches):
    assert bool(first_match([pattern], SITE + path)) is matches


@pytest.mark.parametrize("pattern", ["^/sport/", r"/\d+", "/ads/.*", "re:(", ""])
def test_a_pattern_that_would_not_do_what_was_meant_is_refused(pattern):
    with pytest.raises(ValueError, match=r"regular expression|empty"):
        compile_pattern(pattern)
