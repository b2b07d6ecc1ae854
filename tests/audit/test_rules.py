"""One site has a story for each fault, and for each sound form that looks like one."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from newsmap.audit.findings import rules
from tests.audit.paper import BYLINE, LARGE, LATELY, audit, front, jpeg, png, shown, story
from tests.support.pages import NAME, canonical
from tests.support.server import Reply, Server, redirect

pytestmark = pytest.mark.system
EARLIER = LATELY - timedelta(days=4)
MICRODATA = (
    '<div itemscope itemtype="https://schema.org/NewsArticle"><meta itemprop="headline" content="{}"></div>'
)


def robots(rule, name="robots"):
    return f'{LARGE}<meta name="{name}" content="{rule}">'


# The changes to a sound story, and the rules that it then breaks.
CASES = {
    "sound": ({}, ""),
    "closed": ({}, "closed-to-google"),
    "noindex": ({"head": robots("noindex", "Googlebot-News")}, "noindex"),
    "expired": ({"head": robots("unavailable_after: 2020-01-01")}, "noindex"),
    "noindex-for-another": ({"head": robots("noindex, nosnippet", "bingbot")}, ""),
    "canonical-home": ({"head": LARGE + canonical("/")}, "canonical"),
    "canonical-elsewhere": ({"head": LARGE + canonical("AGENCY/1")}, "canonical"),
    "canonical-other-story": ({"head": LARGE + canonical("/news/sound")}, "canonical"),
    "canonical-of-an-alternate": ({"head": f'{LARGE}<link rel="canonical" hreflang="de" href="/de/">'}, ""),
    "canonical-that-leads-back": ({"head": LARGE + canonical("/back")}, ""),
    "canonical-own": ({"head": LARGE + canonical("/news/canonical-own")}, ""),
    "garbled-\ufffd": ({}, "no-headline"),
    "hidden-date": ({"date": ""}, "no-visible-date"),
    "only-a-clock": ({"date": "", "when": datetime.now(UTC).replace(microsecond=0)}, "no-visible-date"),
    "empty-time-tag": ({"date": f'<time datetime="{LATELY.isoformat()}"></time>'}, "no-visible-date"),
    "relative-date": ({"date": "20 hours ago"}, ""),
    "rough-relative-date": ({"date": "19 hours ago"}, ""),
    "date-without-a-class": ({"date": "", "byline": f"{BYLINE} Yesterday at 9:15"}, ""),
    "age-without-a-class": ({"date": "", "byline": f"{BYLINE} last week"}, ""),
    "just-now": ({"date": "", "byline": f"{BYLINE} Just now"}, ""),
    "moments-ago": ({"date": "", "byline": f"{BYLINE} moments ago"}, ""),
    "date-in-a-heading": ({"date": "", "byline": f'{BYLINE}<h6>{shown(LATELY)} <a href="/news/sound">de</a></h6>'}, ""),
    "weekday-in-a-subheading": ({"date": "", "byline": f"{BYLINE}<h2>Council meets again on Monday</h2>"}, "no-visible-date"),
    "day-in-a-heading": ({"date": "", "byline": f"{BYLINE}<h6>Yesterday</h6>"}, ""),
    "reading-time": ({"date": "", "byline": f"{BYLINE} {LATELY.day} min read"}, "no-visible-date"),
    "only-an-event": ({"date": "", "extra": f"<aside>Events: <b>{shown(LATELY)}</b></aside>"}, "no-visible-date"),
    "future-change": ({"dateModified": (LATELY + timedelta(days=9)).isoformat()}, "future-date"),
    "only-its-update": ({"date": f"Updated {shown(LATELY)}"}, ""),
    "nobody": ({"byline": "", "author": None}, "no-author"),
    "only-a-commenter": ({"byline": "", "author": None, "extra": '<div class="comments"><b class="author">Bob</b></div>'}, "no-author"),
    "author-not-marked-up": ({"author": None}, "no-author"),
    "author-not-shown": ({"byline": ""}, "no-byline"),
    "name-spelled-otherwise": ({"byline": "A. T. Field"}, ""),
    "unknown-name": ({"byline": "Maria Lopez", "author": None, "block": ""}, "no-markup"),
    "one-word-name": ({"byline": "Newsdesk", "author": None, "block": ""}, "no-markup"),
    "only-a-label": ({"byline": 'Section: <a href="/">Town</a>', "author": None, "block": ""}, "no-author no-markup"),
    "name-in-a-heading": ({"byline": "<h4>Maria Lopez</h4>", "author": None, "block": ""}, "no-markup"),
    "thanking": ({"byline": "", "author": None, "block": ""}, "no-author no-markup"),
    "from-an-agency": ({"byline": "", "author": None, "block": ""}, "no-markup"),
    "author-far-below": ({"byline": ""}, ""),
    "byline-beside-comments": ({"byline": '<a class="comments-link" href="#say">Leave a comment on this story</a> / <b>Ann Field</b>'}, ""),
    "name-with-an-initial": ({"byline": "<div>Maria L.</div>", "author": None, "block": ""}, "no-markup"),
    "with-subjects": ({"byline": "", "author": None, "block": ""}, "no-author no-markup"),
    "signed": ({"byline": "", "author": None, "block": ""}, "no-markup"),
    "only-a-credit": ({"byline": "photo by a reader", "author": None, "block": ""}, "no-author no-markup"),
    "only-in-the-masthead": ({"byline": "", "author": {"name": NAME, "url": "/"}}, "no-byline"),
    "two-canonicals": ({"head": LARGE + canonical("/news/two-canonicals") + canonical("/")}, "canonical-conflict"),
    "not-a-number": ({"wordCount": float("nan")}, "broken-markup"),
    "no-context": ({"@context": None}, "incomplete-markup"),
    "text-without-snippet": ({}, "nosnippet"),
    "refused-image": ({"image": "/refused.png"}, "image-unreachable"),
    "busy-image": ({"image": "/busy.png"}, ""),
    "text-for-image": ({"image": "/text.png"}, "image-unreachable"),
    "preview-only-for-news": ({"head": robots("max-image-preview:large", "googlebot-news").removeprefix(LARGE)}, "image-preview"),
    "only-a-caption": ({"date": "", "byline": f"{BYLINE}<figure><figcaption>The mill on 3 March 2019</figcaption></figure>"}, "no-visible-date"),
    "name-like-a-month": ({"date": "", "byline": "By Jan Field"}, "no-visible-date"),
    "weekday-and-hour": ({"date": "", "byline": f"{BYLINE} Sat 9am"}, ""),
    "byline-with-only-a-date": ({"byline": f'<p class="byline">{shown(LATELY)}, 9:15 GMT</p>', "date": "", "author": None, "block": ""}, "no-author no-markup"),
    "empty-byline": ({"byline": '<p class="byline">By <span class="author"></span></p>', "author": None, "block": ""}, "no-author no-markup"),
    "others-byline": ({"byline": "", "author": None, "block": "", "extra": '<aside><p>By Tom Reed</p></aside><a href="/user/login">Log in</a>'}, "no-author no-markup"),
    "author-box": ({"byline": "", "author": None, "block": "", "extra": '<aside><b class="author">Anna</b></aside>'}, "no-markup"),
    "linked-name": ({"byline": '<a href="/people/jane">Jane Miller</a>', "author": None, "block": ""}, "no-markup"),
    "short-name": ({"byline": "Li Wu", "author": {"name": "Li Wu", "url": "/li"}}, ""),
    "agency": ({"byline": '<b class="author">AP</b>'}, ""),
    "top-bar": ({"date": "", "when": datetime.now(UTC).replace(microsecond=0)}, "no-visible-date"),
    "dead-second-image": ({"head": f'{LARGE}<meta property="og:image" content="/gone.png">'}, "image-unreachable"),
    "photo-among-banners": ({"image": "/banners/harbour.png"}, ""),
    "name-after-the-time": ({"byline": "3:21am by newsdesk", "author": None, "block": ""}, "no-markup"),
    "bare-name": ({"byline": "Ann Field"}, ""),
    "other-day-shown": ({"date": shown(EARLIER)}, "date-mismatch"),
    "other-time-in-meta": ({"head": f'{LARGE}<meta property="article:published_time" content="{(LATELY + timedelta(hours=2)).isoformat()}">'}, "date-mismatch"),
    "future": ({"when": LATELY + timedelta(days=3)}, "future-date"),
    "nosnippet": ({"head": robots("NOSNIPPET")}, "nosnippet"),
    "zero-snippet": ({"head": robots("max-snippet: 0", "googlebot")}, "nosnippet"),
    "header-nosnippet": ({}, "nosnippet"),
    "any-snippet": ({"head": robots("max-snippet:-1")}, ""),
    "broken-json": ({"block": '{"@type": "NewsArticle", "headline": "A "quoted" word"}'}, "broken-markup"),
    "no-markup": ({"block": ""}, "no-markup"),
    "rdfa": ({"block": "", "extra": '<div typeof="schema:Article"></div>'}, ""),
    "thin-microdata": ({"block": "", "extra": MICRODATA.format("The story called thin-microdata")}, "incomplete-markup no-author"),
    "never-modified": ({"dateModified": None}, "incomplete-markup"),
    "author-without-url": ({"author": "Ann Field"}, "incomplete-markup"),
    "date-in-words": ({"dateModified": shown(LATELY)}, "incomplete-markup"),
    "no-zone": ({"dateModified": LATELY.replace(tzinfo=None).isoformat()}, "no-time-zone"),
    "other-title": ({"title": "Welcome to our pages"}, "headline-mismatch"),
    "no-h1": ({"heading": "h2"}, "headline-mismatch"),
    "other-link-text": ({}, "headline-mismatch"),
    f"dated {shown(LATELY)}": ({}, "date-in-headline"),
    "dead-image": ({"image": "/gone.png"}, "image-unreachable"),
    "page-for-image": ({"image": "/page.png"}, "image-unreachable"),
    "blocked-image": ({"image": "/private/mill.png"}, "image-unreachable"),
    "unindexed-image": ({"image": "/unindexed.png"}, "image-unreachable"),
    "image-unindexed-for-news": ({"image": "/not-for-news.png"}, ""),
    "moved-image": ({"image": "/moved.png"}, ""),
    "noimageindex": ({"head": robots("noimageindex")}, "noimageindex"),
    "unmarked-picture": ({"image": None, "byline": f'{BYLINE}<img class="story-logo" src="/own.png">'}, ""),
    "picture-of-a-logo": ({"image": None, "byline": f'{BYLINE}<img src="/logo-cup.png" alt="The story called picture-of-a-logo">'}, ""),
    "drawing": ({"image": "/drawing"}, ""),
    "no-image": ({"image": None}, "no-image"),
    "logo": ({"image": "/site-logo.png"}, "no-image"),
    "small-image": ({"image": "/small.png"}, "image-small"),
    "narrow-image": ({"image": "/narrow.jpg"}, "image-narrow"),
    "narrow-and-wide": ({"image": "/narrow.jpg", "head": f'{LARGE}<meta property="og:image" content="/mill.png">'}, ""),
    "no-preview": ({"head": ""}, "image-preview"),
    "smaller-preview": ({"head": robots("max-image-preview:standard", "googlebot")}, "image-preview"),
    "linked-by-its-date": ({}, ""),
    "by-301": ({}, ""),
    "by-302": ({}, "redirect"),
    "by-two": ({}, "redirect"),
    "by-refresh": ({}, "meta-refresh"),
    "reloading": ({"head": f'{LARGE}<meta http-equiv="Refresh" content="600">'}, "meta-refresh"),
    "heavy": ({"extra": f"<!-- {'x' * 2**21} -->"}, "too-large"),
}  # fmt: skip


def path_of(case):
    return "/news/" + case.split()[0].rstrip("-\ufffd")


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    links = {path_of(case): f"The story called {case}" for case in CASES}
    pages = {path_of(case): story(links[path_of(case)], **changes) for case, (changes, _) in CASES.items()}
    links["/news/other-link-text"] = "You will not believe what happened next"
    links["/news/linked-by-its-date"] = f"{LATELY:%A, %B %d, %Y}, 9:15"
    for way in ("by-301", "by-302", "by-two", "by-refresh"):
        links[f"/go/{way}"] = links.pop(f"/news/{way}")
    pages |= {
        "/": front(links),
        "/robots.txt": "User-agent: Googlebot\nDisallow: /news/closed\nDisallow: /private/",
        "/news/header-nosnippet": Reply(pages["/news/header-nosnippet"], headers={"X-Robots-Tag": "googlebot: nosnippet"}),
        "/back": redirect("/news/canonical-that-leads-back"),
        "/news/thanking": pages["/news/thanking"].replace("</article>", "<div>Tags</div><p>Thanks.</p><p>The vote is at Town Hall.</p></article>"),
        "/go/by-301": redirect("/news/by-301"),
        "/go/by-302": redirect("/news/by-302", 302),
        "/go/by-two": redirect("/go/on"),
        "/go/on": redirect("/news/by-two"),
        "/go/by-refresh": '<meta http-equiv="refresh" content="0; url=/news/by-refresh">',
        "/news/text-without-snippet": pages["/news/text-without-snippet"].replace("<article>", "<article data-nosnippet>"),
        "/news/top-bar": pages["/news/top-bar"].replace("<header>", f'<div class="bar">{shown(datetime.now(UTC))}</div><header>'),
        "/news/from-an-agency": pages["/news/from-an-agency"].replace("</article>", "<div>Newswire</div></article>"),
        "/news/author-far-below": pages["/news/author-far-below"].replace("</article>", f"<ul>{'<li>share it' * 15}</ul>{BYLINE}</article>"),
        "/news/with-subjects": pages["/news/with-subjects"].replace("</article>", "<div><header>Subjects</header></div></article>"),
        "/news/signed": pages["/news/signed"].replace("</article>", "<ul><li>fish</li><li>bread</li><li>salt</li></ul><p>~ Ana de Souza</p></article>"),
        "/drawing": Reply(f'<!-- {"Drawn by hand. " * 9}--><svg width="1600" height="900"/>', headers={"Content-Type": "image/svg+xml"}),
        "/busy.png": Reply(status=406),
        "/text.png": Reply("File not found", headers={"Content-Type": "image/png"}),
        "/unindexed.png": replace(png(1200, 800), headers={"X-Robots-Tag": "bingbot: all, Googlebot-Image: none"}),
        "/not-for-news.png": replace(png(1200, 800), headers={"X-Robots-Tag": "googlebot-news: noindex"}),
        "/refused.png": Reply(status=403),
        "/banners/harbour.png": png(1200, 800),
        "/mill.png": png(1200, 800),
        "/private/mill.png": png(1200, 800),
        "/moved.png": redirect("/mill.png"),
        "/page.png": "<!DOCTYPE html><title>Home</title>",
        "/small.png": png(240, 200),
        "/narrow.jpg": jpeg(1199, 800, after=2),
    }  # fmt: skip
    with Server(pages) as server, Server() as agency:
        pages["/news/canonical-elsewhere"] = pages["/news/canonical-elsewhere"].replace(
            "AGENCY", agency.origin
        )
        return audit(server, tmp_path_factory.mktemp("audit")), server.hits


def test_each_story_breaks_its_rules_and_no_other(audited):
    found = {path_of(case): set() for case in CASES}
    for finding in audited[0]["findings"]:
        for example in finding["examples"]:
            found[example["url"]].add(finding["rule"])
    assert found == {path_of(case): set(names.split()) for case, (_, names) in CASES.items()}
    assert audited[0]["stories"] == len(CASES)


def test_every_rule_has_a_case(audited):
    elsewhere = {"needs-scripts", "not-in-sitemap", "dead-link"}
    assert {finding["rule"] for finding in audited[0]["findings"]} == {
        rule.name for rule in rules().values()
    } - elsewhere


def test_what_may_be_no_fault_is_named_as_not_checked(audited):
    assert {re.sub(r", such as /\S+:", ":", text) for text in audited[0]["not_checked"][:-1]} == {
        "The visible date of 7 stories: it is in a form that newsmap cannot read.",
        "The byline of 7 stories: a text may name the author, but that is not certain.",
        "The lead image of 1 story: newsmap got no image (HTTP 406).",
        "The lead image of 1 story: its first bytes do not give its size.",
        "The lead image of 2 stories: the page has a picture, but its markup names none.",
    }
    assert any("such as /news/busy-image:" in text for text in audited[0]["not_checked"])


def test_what_is_required_comes_first_and_then_the_commonest(audited):
    order = [(finding["level"] != "required", -finding["count"]) for finding in audited[0]["findings"]]
    assert order == sorted(order) and audited[0]["status"] == 3


def test_an_image_is_read_once_and_only_as_far_as_its_size(audited):
    def ranges(path):
        return [hit.headers["Range"] for hit in audited[1] if hit.path == path]

    assert ranges("/small.png") == ["bytes=0-4095"]
    assert ranges("/narrow.jpg") == ["bytes=0-4095", "bytes=0-65535", "bytes=0-1048575"]
    assert len(ranges("/mill.png")) == 2  # Once more after the redirect.
