"""Real sites' habits that mislead a rule for one page."""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from newsmap.decide.date import DATE
from newsmap.decide.weighing import weigh_alone
from newsmap.evidence.page import Candidate
from newsmap.site_model.groups import Option
from newsmap.spiders.archive import ArchiveSpider
from newsmap_pipelines.reasons import Reason
from tests.archive.direct import crawl as crawl_archive
from tests.archive.paper import archive, listed, table
from tests.extract.pages import evidence, meta, read, read_site
from tests.site_model.paper import DAYS, FRESH, STORIES, days, feed, frame, paper, post, teaser
from tests.support.crawling import Operator
from tests.support.pages import NAME, NOW, canonical, feed_link, prose, rss, site
from tests.support.pages import story as marked_story
from tests.support.process import newsmap
from tests.support.server import redirect

ALL_DAYS = {story.path: (story.headline, story.day) for story in STORIES}


def moved(pages, old, new):
    return {path.replace(old, new): page.replace(old, new) for path, page in pages.items()}


def articles(pages):
    readings = read_site(pages)[1].items()
    return {path: (own.headline, str(own.published)[:10]) for path, own in readings if own.article}


def dated_teaser(story):
    return teaser(story).replace("</h3>", f"</h3><small>{story.day}</small>")


def undated(story):
    return post(story).replace(story.day, "")


def test_the_order_of_the_links_does_not_count():
    pages = paper() | {f"{story.path}&print=1": frame(post(story), story.headline) for story in FRESH}
    expected = articles(pages)
    for seed in range(3):
        assert articles(dict(random.Random(seed).sample(sorted(pages.items()), len(pages)))) == expected


def test_pages_below_the_index_script_are_not_the_home_page(crawl):
    pages = moved(moved(paper(), "/story.php?id=", "/index.php/news/"), "/info.php", "/index.php/who-we-are")
    entries = crawl(pages)
    assert days(entries) == {f"/index.php/news/{story.number}": DAYS[story.path] for story in FRESH}
    assert {entry.name for entry in entries.values()} == {NAME}


def test_a_day_that_has_begun_anywhere_is_not_in_the_future(serve, cron):
    today, later = (replace(FRESH[n], published=NOW + timedelta(days=n + 1)) for n in (0, 1))
    pages = paper() | {story.path: frame(post(story), story.headline) for story in (today, later)}
    cron.crawl(server := serve(pages))
    assert cron.entries[today.path].published == "2030-03-11"
    assert cron.record(server.origin + later.path).reason is Reason.FUTURE


OTHERS = {
    "/tags/harbour/": ("Harbour", "".join(map(dated_teaser, FRESH[:1]))),
    "/authors/ann-lee/": ("Ann Lee", prose("Ann", 1)),
    "/events/spring-fair-on-the-green/": ("Spring fair on the green", prose("fair")),
    "/privacy-policy/": ("Privacy policy", prose("privacy")),
}


@pytest.mark.parametrize("path", OTHERS)
def test_a_storys_markup_and_a_date_make_no_story_of_another_page(crawl, path):
    title, text = OTHERS[path]
    link = f'<a href="{path}">{title}</a>'
    pages = paper(
        teaser=lambda story: dated_teaser(story).replace("</small>", f" {link}</small>"),
        head=lambda _: meta("og:type", "article"),
    )
    body = f'<div class="post"><h2>{title}</h2><p class="by">2030-03-10</p>{text}</div>'
    assert days(crawl(pages | {path: frame(body, title, head=meta("og:type", "article"))})) == DAYS
    assert path in crawl.server.paths


def test_a_body_class_that_all_pages_have_says_nothing(crawl):
    assert days(crawl(moved(paper(in_feed=3), "<body>", '<body class="archive">'))) == DAYS


GERMAN = {1: "Januar", 2: "Februar", 3: "März"}
RUSSIAN = {1: "января", 2: "февраля", 3: "марта"}
SPELLINGS = {
    "spaces": lambda day: f"{day.day} {day:%m %Y}",
    "short": lambda day: f"{day.day}.{day.month}.{day:%y}",
    "German on an English page": lambda day: f"{day.day}. {GERMAN[day.month]} {day.year}",
    "Russian on an English page": lambda day: f"{day.day} {RUSSIAN[day.month]} {day.year}",
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_a_date_is_read_as_its_slot_writes_them(spell):
    assert articles(paper(lambda story: post(story).replace(story.day, spell(story.published)))) == ALL_DAYS


def test_a_byline_may_share_its_box_with_a_very_short_story():
    short = f'<div class="post"><h2>{FRESH[1].headline}</h2><p class="by">{FRESH[1].day}</p>It is open.</div>'
    assert articles(paper() | {FRESH[1].path: frame(short, FRESH[1].headline)}) == ALL_DAYS


def test_the_teasers_date_stories_that_mention_other_days():
    mention = "<p>The next meeting is to be held in the town hall on 2 April 2030.</p>"
    assert articles(paper(lambda own: undated(own) + mention * (own.number < 3), dated_teaser)) == ALL_DAYS


def test_the_teasers_date_stories_that_dated_events_outnumber():
    event = '<h1>Concert {0}</h1><p class="when">{0} April 2030</p>{1}'.format
    events = {f"/events/concert-{n}": frame(event(n, prose(-n, 1)), f"Concert {n}") for n in range(1, 21)}
    assert articles(paper(undated, dated_teaser) | events) == ALL_DAYS


LATER_DATES = {
    "a comment": '<h3>Comments</h3><div><span itemprop="datePublished" content="{0}">Ann</span> Good.</div>',
    "a tooltip's label": '<p><span title="Last update">{0}</span></p>',
}


@pytest.mark.parametrize("markup", LATER_DATES.values(), ids=LATER_DATES)
def test_the_day_in_the_url_beats_a_later_date(markup):
    page = frame(undated(FRESH[0]) + markup.format("2030-03-08"), FRESH[0].headline)
    assert str(read(page, "https://news.example/news/ferry/2030-02-01-15").published) == "2030-02-01"


def test_a_byline_beats_microdata_that_holds_the_time_of_an_edit():
    def edited(story):
        when = NOW - timedelta(minutes=story.number)
        stamp = f'<span class="hidden" itemprop="datePublished">{when.isoformat()}</span></div>'
        return post(story).replace(">", ' itemscope itemtype="http://schema.org/Article">', 1)[:-6] + stamp

    assert articles(paper(edited, head=lambda story: meta("article:published_time", story.day))) == ALL_DAYS


@pytest.mark.parametrize("mark", ['itemprop="dateModified"', 'class="updated"'])
def test_an_edit_of_the_same_day_gives_no_time(mark):
    first = '<time itemprop="datePublished" datetime="2030-03-10">10 March 2030</time>'
    edit = f'<time {mark} datetime="2030-03-10T11:57:00+01:00">10 March 2030</time>'
    page = frame(post(FRESH[0]).replace(FRESH[0].day, f'<span class="meta">{first} {edit}</span>'))
    assert read(page).published.isoformat() == "2030-03-10"


@pytest.mark.parametrize(
    ("zone", "stated", "shown"),
    [
        ("Pacific/Auckland", "2029-07-09T21:00:00+00:00", "10 July 2029, 9:00 am"),
        ("America/New_York", "2030-03-10T09:00:00+00:00", "10 March 2030, 05:00 | Updated 09:00"),
    ],
)
def test_a_true_time_in_utc_is_kept_in_the_users_zone(zone, stated, shown):
    page = frame(post(FRESH[0]).replace(FRESH[0].day, shown), head=meta("article:published_time", stated))
    assert read(page, timezone=zone).published == datetime.fromisoformat(stated)


@pytest.mark.parametrize("shown", ["2030-03-09T18:17:00+00:00", "2030-03-10T02:17:00+02:00"])
def test_metadata_gives_the_offset_that_a_theme_gets_wrong(shown):
    time = f'<time class="entry-date published" datetime="{shown}">{shown[:10]}</time>'
    head = meta("article:published_time", "2030-03-10T01:17:00+00:00")
    page = frame(post(FRESH[0]).replace(FRESH[0].day, time), FRESH[0].headline, head=head)
    assert read(page).published == datetime(2030, 3, 10, 1, 17, tzinfo=UTC)


def test_metadata_without_an_offset_leaves_the_pages_own():
    time = '<time class="entry-date published" datetime="2030-03-10T09:17:00+01:00">2030-03-10</time>'
    head = meta("article:published_time", "2030-03-10T08:17:00")
    page = frame(post(FRESH[0]).replace(FRESH[0].day, time), FRESH[0].headline, head=head)
    assert read(page).published.isoformat() == "2030-03-10T09:17:00+01:00"


def test_a_comment_gains_nothing_from_the_dates_that_it_is_close_to():
    """The first comment has the byline's minute, as in another zone, and the day of the second."""
    dates = [("byline", "08T11:45"), ("comment", "09T08:45"), ("comment", "09T10:02")]
    options = [Option(Candidate(slot, f"2030-03-{time}:00-07:00"), {slot: 1}) for slot, time in dates]
    byline, first, _ = weigh_alone(DATE, options, {"date": {"byline": 5, "comment": -1}})
    assert byline.probability >= first.probability


def test_a_time_that_only_its_class_calls_updated_yields_to_the_published_one():
    first = '<time class="entry-date published" datetime="2030-02-05T18:39:00-08:00">5 February 2030</time>'
    edit = '<time class="updated" datetime="2030-03-10T01:21:00-08:00">10 March 2030</time>'
    byline = f'<span class="posted-on">{first}{edit}</span>'
    reading = read(frame(post(FRESH[0]).replace(FRESH[0].day, byline)))
    assert (reading.published.isoformat(), reading.doubt) == ("2030-02-05T18:39:00-08:00", None)


def test_a_short_story_may_stand_beside_a_login_box():
    story = "<article><h1>Road is closed</h1><p>9 March 2030</p><p>It is being repaired today.</p></article>"
    assert read(f'{story}<form><input type="password"></form>').reason is None


def test_a_few_stories_may_declare_one_time_and_show_none(crawl):
    head = meta("article:published_time", (NOW - timedelta(hours=1)).isoformat())
    stories = {f"/a/{n}": f'<html lang="en">{head}<h1>Council vote {n}</h1>{prose(n)}' for n in range(3)}
    assert crawl(site(stories)).keys() == stories.keys()


def test_one_element_may_show_both_the_publication_and_the_update():
    both = '<time itemprop="dateModified">10/03/2030 11:22 | Actualizado a 10/03/2030 12:57</time>'
    page = frame(post(FRESH[0]).replace(FRESH[0].day, both), FRESH[0].headline)
    assert read(page, timezone="Europe/Madrid").published.isoformat() == "2030-03-10T11:22:00+01:00"


def test_a_local_time_that_is_labelled_utc_gets_the_users_zone():
    head = meta("article:published_time", "2030-03-10T09:15:00+00:00")
    page = frame(post(FRESH[0]).replace(FRESH[0].day, "10 March 2030, 09:15"), FRESH[0].headline, head=head)
    assert read(page, timezone="Asia/Tokyo").published.isoformat() == "2030-03-10T09:15:00+09:00"


HEADINGS = {
    "a masthead": '<h1>News from our studio</h1><p><b>{0.headline}</b></p><p class="by">{0.day}</p>{0.text}',
    "a link home": '<a href="/"><h2>{0.headline}</h2></a><p class="by">{0.day}</p>{0.text}<h1>Step {0.number}</h1>',
}


@pytest.mark.parametrize("markup", HEADINGS.values(), ids=HEADINGS)
def test_the_headline_is_what_differs_from_story_to_story(markup):
    assert articles(paper(markup.format, titled=False)) == ALL_DAYS


def test_the_copies_of_one_story_are_no_edition(crawl):
    first, copies = FRESH[0], [f"/component/{n}" for n in range(4)]
    copy = f'<html lang="de"><title>{first.headline}</title>{post(first)}'
    pages = paper(side=lambda _: "".join(f'<a href="{path}">Print</a>' for path in copies))
    assert {entry.name for entry in crawl(pages | dict.fromkeys(copies, copy)).values()} == {NAME}


def test_a_list_has_its_own_title_and_not_a_teasers():
    item = f"{dated_teaser(FRESH[0])}<p><b>Filed under Harbour and Boats</b></p>{prose(1, 1)}"
    reading = read(frame(item, "Harbour"), "https://news.example/category/harbour/page/4/", name=NAME)
    assert (reading.reason, reading.headline) == (Reason.LISTING, "Harbour")


def test_a_reading_aid_is_no_part_of_the_headline():
    page = f"<h1><ruby>公園<rt>こうえん</rt></ruby>計画</h1><p>2030年3月9日</p>{prose(1)}"
    assert read(page).headline == "公園計画"


@pytest.mark.parametrize(
    ("second", "text"), [("09:15", prose(1)), ("09:15:42", "")], ids=["seconds", "no text"]
)
def test_copies_are_one_entry(serve, cron, second, text):
    def page(time):
        return frame(post(FRESH[0]).replace(FRESH[0].day, f"2030-03-10 {time}").replace(FRESH[0].text, text))

    copy = f"{FRESH[0].path}&view=plain"
    pages = paper(side=lambda _: f'<a href="{copy}">{FRESH[0].headline}</a>', titled=False)
    cron.crawl(serve(pages | {FRESH[0].path: page("09:15:42"), copy: page(second)}), timezone="UTC")
    assert days(cron.entries) == DAYS


def test_a_short_story_whose_canonical_redirects_back_is_listed(crawl):
    short = post(FRESH[0]).replace(FRESH[0].text, "<p>It sails again.</p>")
    pages = paper()
    for story in STORIES:
        pages = moved(pages, f'{story.path}"', f'/news/{story.number}/"')
        pages[f"/news/{story.number}/"] = pages.pop(story.path)
    pages["/news/1/"] = frame(short, FRESH[0].headline, head=canonical("/news/1"))
    assert days(crawl(pages | {"/news/1": redirect("/news/1/")}))["/news/1/"] == DAYS[FRESH[0].path]


def test_each_folder_may_have_a_name_of_its_own(crawl):
    folders = {story: ("coast", "hills")[story.number % 2] for story in STORIES}
    names = {f"/{folder}/{story.number}": f"{folder.title()} Courier" for story, folder in folders.items()}
    pages, links = {}, ""
    for story, (path, name) in zip(STORIES, names.items(), strict=True):
        pages[path] = frame(post(story), story.headline, head=meta("og:site_name", name))
        links += teaser(story).replace(story.path, path)
    entries = crawl(pages | {"/": frame(links)})
    assert {path: entry.name for path, entry in entries.items()} == dict(list(names.items())[: len(FRESH)])


@pytest.mark.system
def test_inspect_and_why_give_the_same_headline(serve, tmp_path):
    labelled = '<h1>Local news</h1><div class="post"><h4>{0.headline}</h4><p>{0.day}</p>{0.text}</div>'.format
    pages = paper(labelled, titled=False) | {"/rss": feed(STORIES)}
    server = serve(pages | {"/": frame("".join(map(teaser, STORIES)), head=feed_link("/rss"))})
    url = server.origin + FRESH[0].path
    newsmap("crawl", server.url, cwd=tmp_path)
    why = json.loads(newsmap("why", url, "--json", cwd=tmp_path).stdout)
    inspected = json.loads(newsmap("inspect", url, "--json", cwd=tmp_path).stdout)
    assert why["fields"]["headline"]["value"] == inspected["headline"] == FRESH[0].headline


@pytest.mark.system
def test_an_archive_lists_a_day_that_has_begun_anywhere(serve, tmp_path):
    today = replace(FRESH[0], published=datetime.now(UTC) + timedelta(hours=14))
    server = serve({"/": frame(teaser(today)), today.path: frame(post(today), today.headline)})
    archive(tmp_path, server.url)
    assert listed(tmp_path, server.origin) == [today.path]


def test_a_day_waits_for_a_learned_zone_that_is_at_utc_in_winter(serve, cron):
    times = {"/a/1": "2029-07-01T09:00:00+01:00", "/a/2": "2030-03-10T09:00:00", "/a/4": "2030-03-11"}
    pages = {path: marked_story(f"Report {path[-1]} from the harbour", when) for path, when in times.items()}
    server = serve(site(pages, head=feed_link("/rss")) | {"/rss": rss(("/a/2", NOW.replace(hour=9)))})
    cron.crawl(server)
    assert cron.record(f"{server.origin}/a/4").reason is Reason.FUTURE


@pytest.mark.parametrize("path", ["/category_4/", "/archives/cat_12.html"])
def test_a_numbered_category_is_no_story(path):
    pages = moved(paper(), "/story.php?id=", "/archives/")
    assert path not in articles(
        pages | {path: frame(post(replace(FRESH[0], headline="Town", number=40)), "Town")}
    )


@pytest.mark.system
def test_an_archive_lists_a_day_that_has_begun_in_the_learned_zone(serve, tmp_path):
    times = {f"/a/{month}": f"2029-0{month}-05T09:00:00+13:00" for month in range(1, 8)} | {
        "/a/8": "2030-03-11"
    }
    pages = {path: marked_story(f"Report {path[-1]} from the harbour", when) for path, when in times.items()}
    assert Operator(tmp_path).crawl(serve(site(pages)), spider=ArchiveSpider).listed == len(pages)


@pytest.mark.parametrize(
    "pager",
    [
        '<nav class="pagination"><a href="{0.path}">Next</a></nav>',
        '<nav><div class="nav-previous"><a href="{0.path}">{0.headline}</a></div></nav>',
        '<nav><a rel="next" href="{0.path}">{0.headline}</a></nav>',
    ],
)
def test_a_link_to_the_next_story_is_no_menu(pager):
    pages = moved(paper(), '/story.php?id=1"', '/ferry"') | {
        "/ferry": frame(post(STORIES[0]) + pager.format(STORIES[1]), STORIES[0].headline)
    }
    profile, _ = read_site(pages)
    [said] = (own for url, own in profile.mentions.items() if url.endswith(STORIES[1].path))
    assert [teaser.in_menu for teaser in said.teasers] == [False]


@pytest.mark.parametrize(
    "form",
    [
        'Written by <a href="/author/ann">Ann Lee</a> in Town on {}',
        'Written by <a href="/author/ann">Ann Lee</a> in Town on {}.',
        "Written by Ann Lee, on {}.",
    ],
)
def test_a_byline_below_the_text_may_have_a_full_stop(form):
    def signed(story):
        byline = form.format(story.day)
        return f"<article><h2>{story.headline}</h2>{prose(story.number, 12)}<h6>{byline}</h6></article>"

    assert articles(paper(signed)) == ALL_DAYS


@pytest.mark.parametrize(
    "line",
    [
        "Created by the council on {}, the fund pays for roofs.",
        "Written by the council on {}, the plan pays for roofs.",
        "Written by Ann Lee, the play opens on {}.",
        "Posted by the council, the notice is valid until {}.",
    ],
)
def test_a_sentence_about_who_made_something_gives_no_date(line):
    text = f"{prose(1)}<p>{line.format('9 March 2030')}</p>{prose(2)}"
    pages = paper() | {"/story.php?id=90": frame(f'<div class="post"><h2>Roof fund opens</h2>{text}</div>')}
    assert read_site(pages)[1]["/story.php?id=90"].published is None


def test_a_wrapper_named_next_does_not_make_a_menu_a_pager():
    page = '<div id="__next"><nav><a href="/info.php">Who we are</a></nav></div>'
    assert [link.in_menu for _, link in evidence(page, "https://news.example/").teasers] == [True]


def test_a_tag_page_in_the_feed_is_no_missing_story(crawl):
    tag = replace(FRESH[0], number=90, headline="Harbour")
    pages = paper(in_feed=12) | {
        "/rss": feed([tag, *STORIES]).replace(tag.path, "/tags/harbour/"),
        "/tags/harbour/": frame("<h2>Harbour</h2>" + "".join(map(dated_teaser, STORIES)), "Harbour"),
    }
    assert crawl(pages).keys() == DAYS.keys()
    assert "/tags/harbour/" in crawl.server.paths


@pytest.mark.parametrize("is_list_last", [False, True])
def test_a_teaser_dates_a_story_behind_a_redirect_whichever_is_read_first(serve, tmp_path, is_list_last):
    def teasers(make):
        return "".join(map(make, STORIES)).replace("/story.php", "/go.php")

    pages = paper(undated) | {story.path.replace("story", "go"): redirect(story.path) for story in STORIES}
    pages["/"] = pages["/all"] = frame(teasers(dated_teaser))
    if is_list_last:
        pages["/"] = frame(teasers(teaser))
        pages[STORIES[-1].path] = frame(
            undated(STORIES[-1]), STORIES[-1].headline, side='<a href="/all">All</a>'
        )
    crawl_archive(tmp_path, site := serve(pages))
    rows = table(tmp_path / ".newsmap/inventory.csv")
    found = {row["url"].removeprefix(site.origin): (row["headline"], row["published"]) for row in rows}
    assert found == ALL_DAYS


@pytest.mark.parametrize("path", ["/story.php?id=90", "/news/election-results/"])
def test_a_story_with_a_short_headline_that_is_read_as_a_list_raises_an_alarm(serve, cron, path):
    roundup = replace(FRESH[0], number=90, headline="Election results")
    body = f"<h2>{roundup.headline}</h2>" + "".join(map(dated_teaser, STORIES))
    pages = paper(in_feed=12) | {
        "/rss": feed([roundup, *STORIES]).replace(roundup.path, path),
        path: frame(body, roundup.headline),
    }
    result = cron.crawl(server := serve(pages))
    assert cron.record(server.origin + path).reason is Reason.LISTING
    assert result.exit_status == 3


def test_a_story_with_a_new_headline_keeps_the_date_of_its_first_teaser():
    old = STORIES[-1]
    update = replace(old, headline="Coast bus starts to run on Monday", published=STORIES[0].published)
    pages = paper(undated) | {old.path: frame(undated(update), update.headline)}
    pages["/"] = frame("".join(map(dated_teaser, [update, *STORIES[:6]])))
    pages["/older"] = frame("".join(map(dated_teaser, STORIES[6:])))
    assert articles(pages)[old.path] == (update.headline, old.day)
