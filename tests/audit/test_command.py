import json
from datetime import timedelta

import pytest
from lxml import html

from tests.audit.paper import LATELY, audit, front, pages_by_rule, paper, png, site, story
from tests.report.browser import chromium, view
from tests.support.pages import NAME, canonical, feed_link, rss, sitemap
from tests.support.process import newsmap, run_module
from tests.support.server import Reply, Server, redirect

pytestmark = pytest.mark.system
HOSTILE = "Mill </pre></script><img src=x onerror=alert(1)> \x9b31m reopens"


def news_sitemap(origin, headlines):
    entries = "".join(
        f"<url><loc>{origin}{path}</loc><news:news><news:publication><news:name>{NAME}</news:name>"
        f"<news:language>en</news:language></news:publication><news:publication_date>{LATELY.date()}"
        f"</news:publication_date><news:title>{title}</news:title></news:news></url>"
        for path, title in headlines.items()
    )
    names = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:news="http://www.google.com/schemas/sitemap-news/0.9"'
    return f'<?xml version="1.0" encoding="UTF-8"?><urlset {names}>{entries}</urlset>'


def test_a_sound_site_gets_no_finding_and_only_a_page_is_written(serve, tmp_path):
    stories = paper(5, when=LATELY.replace(minute=30))
    server = serve(site(stories))
    server.pages["/news-sitemap.xml"] = news_sitemap(server.origin, stories[0])
    result = audit(server, tmp_path)
    assert (result["findings"], result["stories"], result["status"]) == ([], 5, 0)
    assert result["news_sitemaps"] == ["/news-sitemap.xml"]
    assert [path.name for path in tmp_path.iterdir()] == ["audit.html"]


def test_a_url_that_only_a_storys_metadata_names_is_no_dead_link(serve, tmp_path):
    headlines, pages = paper(4)
    server = serve(site((headlines, pages)))
    for path, page in pages.items():
        server.pages[path] = page.replace(
            "</head>", f'<meta property="og:url" content="{path}/a.html"></head>'
        )
    server.pages["/"] = front(headlines, extra=feed_link("/feed"))
    server.pages["/feed"] = rss(*((server.origin + path, LATELY) for path in pages))
    assert "dead-link" not in pages_by_rule(audit(server, tmp_path))
    assert "/news/vote-0/a.html" in server.paths


def test_an_old_storys_canonical_link_is_followed_before_it_is_judged(serve, tmp_path):
    headlines, pages = paper(4, when=LATELY - timedelta(days=9))
    server = serve(site((headlines, pages)))
    for path, page in pages.items():
        server.pages[path] = page.replace("</head>", f"{canonical(f'{path}/')}</head>")
        server.pages[f"{path}/"] = redirect(path)
    assert audit(server, tmp_path)["findings"] == []


def test_the_sites_own_sitemap_is_checked_and_what_it_lacks_is_named(serve, tmp_path):
    stories = paper(5, when=LATELY.replace(minute=30))
    server, vendor = serve(site(stories)), serve()
    listed = {
        "/news/vote-0": stories[0]["/news/vote-0"],
        "/news/vote-1": "Another title",
        "/news/gone": "Gone",
    }
    server.pages |= {
        "/robots.txt": f"Sitemap: {server.origin}/maps.xml\nSitemap: {vendor.origin}/news.xml",
        "/maps.xml": sitemap(f"{server.origin}/gn.xml", index=True),
        "/gn.xml": news_sitemap(server.origin, listed).replace(">en<", ">en-US<", 1),
    }
    result = audit(server, tmp_path)
    assert pages_by_rule(result) == {
        "sitemap-language": ["/news/vote-0"],
        "sitemap-wrong-title": ["/news/vote-1"],
        "sitemap-page": ["/news/gone"],
        "not-in-sitemap": ["/news/vote-2", "/news/vote-3", "/news/vote-4"],
    }
    assert f"{vendor.origin}/news.xml" in result["not_checked"][0] and not vendor.hits


@pytest.mark.parametrize(
    ("shard", "rules"),
    [
        (Reply(status=403), []),
        (None, ["sitemap-missing", "not-in-sitemap"]),
        (news_sitemap("", {"/a": "Q&A"}), ["sitemap-xml"]),
    ],
)
def test_no_story_is_called_missing_from_a_sitemap_that_is_not_read_whole(serve, tmp_path, shard, rules):
    stories = paper(3, when=LATELY.replace(minute=30))
    server = serve(site(stories))
    server.pages |= {
        "/news-sitemap.xml": sitemap(f"{server.origin}/1.xml", f"{server.origin}/2.xml", index=True),
        "/1.xml": news_sitemap(server.origin, dict(list(stories[0].items())[:1])),
        "/2.xml": shard,
    }
    found = pages_by_rule(audit(server, tmp_path))
    assert set(rules) <= found.keys() and ("not-in-sitemap" in found) == (shard is None)


def test_headlines_that_give_no_page_are_findings_and_print_forms_and_logins_are_not(serve, tmp_path):
    headlines, pages = paper(3)
    headlines |= {
        f"/news/story-{name}-1": f"The story that is {name}" for name in ("gone", "refused", "blocked")
    }
    headlines |= {f"/members/{number}": "Log in to write a comment" for number in range(2)}
    pages["/print.php?vote.0"] = story(
        f"[print] {headlines['/news/vote-0']}", head='<meta name="robots" content="noindex">', block=""
    )
    pages["/news/vote-0"] += (
        '<a href="/print.php?vote.0">Print</a> <p><a href="/members/admin-1">Go to the admin area</a>'
    )
    headlines["/print.php?vote.0"] = "Print"
    robots = "User-agent: *\nDisallow: /members/\nDisallow: /news/story-blocked"
    server = serve(
        site((headlines, pages)) | {"/robots.txt": robots, "/news/story-refused-1": Reply(status=403)}
    )
    result = audit(server, tmp_path)
    assert pages_by_rule(result) == {
        "closed-to-google": ["/news/story-blocked-1"],
        "dead-link": ["/news/story-gone-1"],
    }
    assert "1 linked story: HTTP 403." in result["not_checked"]


def test_images_count_for_max_requests(serve, tmp_path):
    server = serve(site(*(paper(1, folder=f"/part{number}", image=f"/{number}.png") for number in range(6))))
    (tmp_path / "newsmap.toml").write_text("max_requests = 14")
    assert (
        "reached max_requests (14)" in str(audit(server, tmp_path)["not_checked"]) and len(server.hits) <= 14
    )


@pytest.mark.parametrize("has_copies", [False, True])
def test_without_fresh_stories_the_latest_thirty_are_read(serve, tmp_path, has_copies):
    headlines, pages = paper(50, when=LATELY - timedelta(days=40), head="")
    server, links = serve(site((headlines, pages))), list(headlines.items())
    if has_copies:
        server.pages |= {
            f"/copy{path}": page.replace("</head>", f"{canonical(path)}</head>")
            for path, page in pages.items()
        }
        links = [(f"/copy{path}", text) for path, text in links]
    for number in range(5):
        onward = f'<a rel="next" href="/page/{number + 2}">Older</a>'
        server.pages[f"/page/{number + 1}" if number else "/"] = front(
            dict(links[number * 10 :][:10]), onward
        )
    result = audit(server, tmp_path)
    assert pages_by_rule(result) == {"image-preview": list(headlines)[:30]} and not result["fresh"]


def test_a_subheading_in_a_summary_is_not_the_text_of_a_link(serve, tmp_path):
    server = serve(site(both := paper(3)))
    server.pages["/"] = front(
        {},
        "".join(
            f'<div><h1><a href="{path}">{text}</a></h1><h2>What happens next and why it matters to all in part {path[-1]}</h2>'
            f'<a href="{path}">Read more</a></div>'
            for path, text in both[0].items()
        ),
    )
    result = audit(server, tmp_path)
    assert (result["stories"], result["findings"]) == (3, [])


def test_images_elsewhere_are_read_only_if_their_origin_is_named(serve, tmp_path):
    images = serve({"/mill.png": png(600, 400)})
    server = serve(site(paper(3, image=f"{images.origin}/mill.png")))
    result = audit(server, tmp_path)
    assert (result["findings"], images.hits) == ([], [])
    assert "3 stories" in result["not_checked"][0] and f"--origin {images.origin}" in result["not_checked"][0]
    assert list(pages_by_rule(audit(server, tmp_path, "--origin", images.origin))) == ["image-narrow"]


@pytest.mark.parametrize(("rule", "blocked"), [("/", ["/"]), ("/news/", ["/news/vote-0"])])
def test_a_site_that_is_closed_to_all_crawlers_is_told_so(serve, tmp_path, rule, blocked):
    server = serve(site(paper(1)) | {"/robots.txt": f"User-agent: *\nDisallow: {rule}"})
    server.pages |= {
        "/": front({}, feed_link("/feed")),
        "/feed": rss((f"{server.origin}/news/vote-0", LATELY)),
    }
    result = audit(server, tmp_path)
    assert (pages_by_rule(result), result["status"]) == ({"closed-to-google": blocked}, 3)


def test_a_site_without_html_is_told_so(serve, tmp_path):
    server = serve({"/": '<title>Post</title><div id="app"></div><script src="/app.js"></script>'})
    run = run_module("tests.publishers.without_extra", "audit", server.url, "--json", cwd=tmp_path)
    assert list(pages_by_rule(json.loads(run.stdout))) == ["needs-scripts"]


@pytest.mark.parametrize(
    ("pages", "said"), [({}, "404"), ({"/": front({"/about": "About us"})}, "No article")]
)
def test_a_site_that_cannot_be_judged_is_not_called_sound(serve, tmp_path, pages, said):
    run = newsmap("audit", serve(pages).url, cwd=tmp_path)
    assert (run.returncode, run.stdout, list(tmp_path.iterdir())) == (1, "", []) and said in run.stderr


def test_the_settings_file_counts_only_for_its_own_site(serve, tmp_path):
    own, other = serve(site(paper(3))), serve(site(paper(3)))
    (tmp_path / "newsmap.toml").write_text(f'url = "{own.url}"\nheaders = {{ X-Key = "secret" }}')
    assert [newsmap("audit", *url, cwd=tmp_path).returncode for url in ([], [other.url])] == [0, 0]
    assert [{hit.headers["X-Key"] for hit in server.hits} for server in (own, other)] == [{"secret"}, {None}]


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    pages = site(paper(5, byline="", block=""), paper(3, folder="/sport"))
    pages["/news/vote-0"] = story(HOSTILE, byline="", block="", title=HOSTILE)
    with Server(pages) as server:
        folder = tmp_path_factory.mktemp("audit")
        run = newsmap("audit", server.url, "--output", "for-eve.html", cwd=folder)
    return run, folder / "for-eve.html"


def test_a_fault_is_said_once_with_its_template(reported):
    assert "5 of 8 stories have no author [no-author]\n    5 of 5 in /news/*" in reported[0].stdout
    assert "\x9b" not in reported[0].stdout


def test_the_page_shows_the_markup_for_one_of_the_sites_stories(reported):
    page = html.parse(reported[1])
    assert page.xpath("//img | //script") == []
    [script] = html.fromstring(f"<div>{page.findtext('.//pre')}</div>")
    markup = json.loads(script.text)
    assert markup["headline"].startswith(("Mill </pre></script>", "Council takes vote"))
    assert markup["datePublished"][:10] == str(LATELY.date()) and markup["publisher"]["name"] == NAME


def test_the_page_fits_a_desktop_and_a_phone(reported):
    with chromium() as browser:
        for width in (1200, 360):
            view(browser, reported[1], width=width)
            assert browser.execute_script("return document.documentElement.scrollWidth") == width
            assert "<img src=x onerror=alert(1)>" in browser.find_element("tag name", "main").text
        assert browser.get_log("browser") == []
