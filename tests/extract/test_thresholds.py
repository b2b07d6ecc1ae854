"""Each threshold, from both sides: a statement holds for `n` up to its limit, and not for one more."""

from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from newsmap.extract import Evidence, Unreadable, learn, parse
from newsmap.extract.dates import wording
from newsmap.extract.dates.parser import DateParser
from newsmap.extract.image.files import is_photograph
from newsmap.extract.language import clues
from newsmap.extract.language.rules import languages
from newsmap.extract.structure.boilerplate import is_in_site_header, is_near_boilerplate
from newsmap.extract.structure.layout import Layout
from newsmap.extract.structure.lines import Document
from newsmap.extract.structure.teasers import Teasers
from newsmap.extract.text import weight
from newsmap.site_model.evidence import Candidate
from newsmap.site_model.time_zones import offset_between, possible_zones
from newsmap.site_model.titles import splits
from newsmap_pipelines.reasons import Reason
from tests.extract.pages import (
    NOW,
    TEXT,
    TIME,
    URL,
    evidence,
    html,
    meta,
    news_article,
    published,
    read,
    script,
    story,
    teasers,
)

DAY = "1 March 2030"
H1 = "<h1>Mill reopens after three years</h1>"
PHOTO = '<img src="/mill.jpg">'
LINE = "<p>a</p>"
ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"
GERMAN = "Der Gemeinderat hat beschlossen, dass die alte Brücke für die Reparatur gesperrt wird. " * 4
DATES = DateParser(NOW, ("en",))


def letters(count):
    return "x" * count


def words(count):
    return " ".join(["word"] * count)


def page_of(body):
    return parse(html(body=body).encode(), URL, headers={}, fetched_at=NOW)


def inner(body):
    return page_of(body).root.find(".//i")


def teasers_in(body):
    page = page_of(H1 + body)
    return Teasers(Layout(Document(page.root), page.root.find(".//h1")), page)


def is_teaser(link, rest=""):
    found = teasers_in(f"<div>{link}<i></i>{rest}</div>")
    return found.contain(found.layout.doc.root.find(".//i"))


def is_readable(body):
    try:
        return bool(page_of(body))
    except Unreadable:
        return False


def fingerprint(text, byline=""):
    return read(story(byline, text=f"<p>{text}</p>")).fingerprint


def headline(body, title=""):
    return read(html(title and meta("og:title", title), body + TEXT)).headline


def fit_rule(tag, count):
    """The rule that wins when an element shows only the start of the title."""
    return read(html(meta("og:title", ALPHABET), f"<{tag}>{ALPHABET[:count]}</{tag}>{TEXT}")).sources[
        "headline"
    ]


def sized(text, pixels, name=""):
    return f'<p class="{name}" style="font-size:{pixels}px">{text}</p>'


def reason(body, title=""):
    return read(html(f"<title>{title}</title>", body)).reason


def language(text, declared=None):
    found = languages([Candidate("html lang", declared)] if declared else [], text)
    return found[0].value if found else None


def text_with(common, count, other="", size=100):
    """So many words, of which `count` are common words of a language."""
    chosen = (common.split() * count)[:count] + other.split()
    return " ".join(chosen + ["government"] * (size - len(chosen)))


def pages(count, **fields):
    """Evidence of several stories. A field that is a function gets the story's number."""
    return [
        Evidence(
            url=f"{URL}/{n}", **{name: each(n) if callable(each) else each for name, each in fields.items()}
        )
        for n in range(count)
    ]


def times(count, hours):
    first = datetime(2030, 1, 1, tzinfo=timezone(timedelta(hours=hours)))
    return [first + timedelta(days=n) for n in range(count)]


SAFETY = {
    "a value is kept whole": (
        8000,
        lambda n: read(html(meta("keywords", letters(n)))).tags["keywords"] == letters(n),
    ),
    "a title is kept whole": (
        400,
        lambda n: evidence(html(f"<title>{letters(n)}</title>")).title == letters(n),
    ),
    "a picture is found after others": (99, lambda n: read(story('<img src="/t.gif">' * n + PHOTO)).image),
    "a translation is found after other links": (
        399,
        lambda n: (
            read(
                html('<link rel="alternate">' * n + '<link rel="alternate" hreflang="de" href="/de">')
            ).alternates
        ),
    ),
    "all warnings are kept": (5, lambda n: len(read(html(script("{oops") * n)).warnings) == n),
    "JSON-LD is read after broken blocks": (
        19,
        lambda n: read(html(script("{oops") * n + news_article())).headline,
    ),
    "a large microdata item is read": (
        1498,
        lambda n: (
            read(
                html(
                    body=f'<div itemscope itemtype="Article"><meta itemprop="headline" content="Dam opens">{"<i></i>" * n}</div>'
                )
            ).headline
        ),
    ),
    "a page of many tags is read": (299_994, lambda n: is_readable("<br>" * n)),
    "a line far down is seen": (
        3000,
        lambda n: Document(page_of(LINE * n + "<p>end</p>").root).lines[-1].text == "end",
    ),
    "a long script is searched": (
        49_960,
        lambda n: published(html(f'<script>publishedAt="{TIME}"{" " * n}</script>')),
    ),
    "all keywords are kept": (
        19,
        lambda n: (
            read(html(meta("keywords", ",".join(map(str, range(n + 1)))))).tags["keywords"].endswith(f"{n}")
        ),
    ),
    "all tickers are kept": (
        4,
        lambda n: (
            read(html(meta("stock_tickers", ",".join(f"NYSE:A{each}" for each in range(n + 1)))))
            .tags["stock_tickers"]
            .endswith(f"A{n}")
        ),
    ),
    "a title is split at every bar": (12, lambda n: len(splits("a" + " | a" * n)) == n),
}

STRUCTURE = {
    "Chinese characters weigh no more than 30 letters": (10, lambda n: weight("橋" * n) <= 30),
    "a line is no paragraph": (59, lambda n: not fingerprint(letters(n))),
    "the date is in the fingerprint of a short text": (
        299,
        lambda n: fingerprint(letters(n), f"<p>{DAY}</p>") != fingerprint(letters(n)),
    ),
    "a late letter is in the fingerprint": (
        1499,
        lambda n: fingerprint(letters(n) + "a") != fingerprint(letters(n) + "b"),
    ),
    "a sidebar's class counts": (
        2,
        lambda n: is_near_boilerplate(inner(f'<div class="sidebar">{"<div>" * n}<i>')),
    ),
    "the site's header holds it": (3, lambda n: is_in_site_header(inner(f"<header>{'<div>' * n}<i>"))),
    "a footer may hold the byline": (
        59,
        lambda n: published(story(f"<footer>{'<i></i>' * n}{DAY}</footer>")),
    ),
    "all teasers are counted": (50, lambda n: len(teasers_in(teasers(n)).titles) == n),
    "a link is an item of a menu": (
        24,
        lambda n: not teasers_in(f'<p><a href="/b">{letters(n)}</a></p>').titles,
    ),
    "a plain link makes no teaser": (34, lambda n: not is_teaser(f'<a href="/b">{letters(n)}</a>')),
    "a box of text is a teaser": (
        689,
        lambda n: is_teaser('<h2><a href="/b">Dam opens</a></h2>', letters(n)),
    ),
    "a box of many parts is a teaser": (
        10,
        lambda n: is_teaser('<h2><a href="/b">Dam opens</a></h2>', "<br>" * n),
    ),
    "a link with digits is a title": (
        5,
        lambda n: is_teaser(f'<h2><a href="/b">Dam opens {"1" * n}</a></h2>'),
    ),
    "a closing link means read more": (
        4,
        lambda n: (
            teasers_in(
                "".join(
                    f'<p>{DAY}</p><p>{letters(70)} <a href="/b{each}">{words(n)}</a></p>' for each in range(3)
                )
            ).have_all_dates
        ),
    ),
}

DATE_RULES = {
    "a date above the headline counts": (
        7,
        lambda n: published(html(body=f"<article><p>{DAY}</p>{LINE * n}{H1}{TEXT}</article>")),
    ),
    "a date above the story's box counts": (
        2,
        lambda n: published(story(before=f"<p>{DAY}</p>{LINE * n}<div><div>")),
    ),
    "a sidebar under the headline is the byline": (
        11,
        lambda n: published(story(f'{LINE * n}<div class="sidebar">{DAY}</div>')),
    ),
    "a date after some paragraphs is the byline": (
        2,
        lambda n: (
            read(story(f"<p>{letters(200)}</p>" * n + f"<p>{DAY}</p>")).sources["published"] == "byline"
        ),
    ),
    "a heading is a date": (3, lambda n: published(story(f"<h3>{words(n)} {DAY}</h3>"))),
    "the line above is a label": (
        2,
        lambda n: not published(story(f"<p>{words(n)} updated</p><p>{DAY}</p>")),
    ),
    "a long line is a byline": (227, lambda n: published(story(f"<p>Published {DAY} {letters(n)}</p>"))),
    "a label belongs to the date": (43, lambda n: wording.says_update("Updated" + " " * n)),
    "a long heading opens the comments": (87, lambda n: wording.says_comments("Comments on " + letters(n))),
    "a line is no running text": (160, lambda n: not wording.is_prose(letters(n))),
    "a sentence is no running text": (39, lambda n: not wording.is_prose(letters(n) + ".")),
    "a date with a class has words beside it": (
        30,
        lambda n: published(story(f'<p class="date">{words(n)} {DAY}</p>')),
    ),
    "a byline has words beside its date": (14, lambda n: published(story(f"<p>{words(n)} | {DAY}</p>"))),
    "a plain line has words beside its date": (8, lambda n: published(story(f"<p>{words(n)} {DAY}</p>"))),
    "a signature has words beside its date": (
        5,
        lambda n: published(story(text=f"{TEXT * 2}<p>{words(n)} {DAY}</p>")),
    ),
    "a sentence has words beside its date": (2, lambda n: published(story(f"<p>{words(n)} {DAY}.</p>"))),
    "a line is a part of a date": (
        14,
        lambda n: published(story(f"<p>9</p><p>September{'.' * (n - 14)} 2029</p>")),
    ),
    "a date without a label may be ahead": (
        7,
        lambda n: published(story(f"<p>{NOW.date() + timedelta(n)}</p>")),
    ),
    "a date without a label may be old": (40, lambda n: published(story(f"<p>1 March {2030 - n}</p>"))),
    "some days under the story are no list": (
        2,
        lambda n: published(
            story(text=TEXT * 2 + "".join(f"<p>{day + 1} March 2030</p>" for day in range(n)))
        ),
    ),
    "a link with a date is no title": (
        3,
        lambda n: published(story(f'<p><a href="#top">{words(n)} {DAY}</a></p>')),
    ),
    "a line with a date class is as sure as a date alone": (
        14,
        lambda n: (
            published(story(f'<p class="date">{words(n)} {DAY}</p><p>2 March 2030</p>')) == "2030-03-01"
        ),
    ),
    "a word before a dateline is no place": (
        3,
        lambda n: not wording.dateline(f"{letters(n)} {DAY} – It", DATES),
    ),
    "a sign-off has words beside its date": (
        2,
        lambda n: wording.sign_off(f"It is. ({words(n)} {DAY})", DATES),
    ),
    "a box named for comments may be the byline": (
        2,
        lambda n: published(story(f'{LINE * n}<div class="comments">{DAY}</div>')),
    ),
    "a menu above the headline is the story's": (
        2,
        lambda n: published(story(before=LINE).replace("<h1>", f"<nav>{DAY}</nav>{LINE * n}<h1>")),
    ),
    "a time belongs to the date": (16, lambda n: "T" in DATES.value(f"{DAY}{' ' * n} 10:30")),
    "a time is the page's clock": (119, lambda n: DATES.is_now((NOW - timedelta(seconds=n)).isoformat())),
    "a day that has begun somewhere is today": (
        13,
        lambda n: DateParser(NOW.replace(hour=23) - timedelta(hours=n)).is_now("2030-03-11"),
    ),
    "a day that has not ended somewhere is today": (
        11,
        lambda n: DateParser(NOW.replace(hour=0) + timedelta(hours=n)).is_now("2030-03-09"),
    ),
    "a year long ago is real": (180, lambda n: DATES.value(f"{2030 - n}-03-01")),
    "a year ahead is real": (10, lambda n: DATES.value(f"{2030 + n}-03-01")),
    "a two-digit year is in the last century": (9, lambda n: DATES.value(f"25/03/{99 - n}")),
    "an ambiguous date may be ahead": (
        7,
        lambda n: "|" in DateParser(datetime(2030, 9, 1, tzinfo=UTC) - timedelta(days=n)).value("01/09/2030"),
    ),
    "a byline may differ from the URL": (
        3,
        lambda n: (
            read(
                story(f"<p>{date(2030, 1, 1) + timedelta(n)}</p>"), "https://news.example/2030/01/01/mill"
            ).sources["published"]
            == "byline"
        ),
    ),
}

HEADLINES = {
    "an h1 is a section's name": (2, lambda n: headline(f"<h1>{words(n)}</h1>", "Dam opens") == "Dam opens"),
    "an h1 in a sidebar is a label": (
        4,
        lambda n: headline(f"<aside><h1>{words(n)}</h1></aside>", "Dam opens") == "Dam opens",
    ),
    "a word is in the title by chance": (
        3,
        lambda n: (
            headline(
                f"<h1>{'Harbourmaster'[:n]}</h1>", "Harbourmaster retires at last after forty long years"
            )
            != "Harbourmaster"[:n]
        ),
    ),
    "a long heading is the headline": (
        298,
        lambda n: headline(f"<article><h1>A {letters(n)}</h1>") == f"A {letters(n)}",
    ),
    "an h1 is found after others": (19, lambda n: headline("<h1></h1>" * n + H1, "Dam opens") != "Dam opens"),
    "a site's name may be the whole title": (
        6,
        lambda n: evidence(html(f"<title>{words(n)}</title>" + meta("og:site_name", words(n)))).names,
    ),
    "a copyright notice names the masthead": (
        7,
        lambda n: (
            read(
                html(body=f"<h1>Hill and Vale Courier</h1>{TEXT}<p>© Hill and Vale Courier</p>{LINE * n}")
            ).headline
            is None
        ),
    ),
    "an h1 is too unlike the title": (10, lambda n: fit_rule("h1", n) != "h1 like the title"),
    "an h2 is too unlike the title": (20, lambda n: fit_rule("h2", n) != "heading like the title"),
    "a line is too unlike the title": (30, lambda n: fit_rule("p", n) != "prominent line like the title"),
    "a line that differs early is not compared": (
        11,
        lambda n: headline(f"<p>{ALPHABET[:n]}-{ALPHABET[n:]}</p>", ALPHABET) == ALPHABET,
    ),
    "a sticky bar beats an h1 with a part of the title": (
        20,
        lambda n: headline(f"<nav><h1>{ALPHABET}</h1></nav><h1>{ALPHABET[:n]}</h1>", ALPHABET) == ALPHABET,
    ),
    "a short side of the title is a name": (
        21,
        lambda n: (
            headline(f"<p>{ALPHABET[:n]} z</p>", f"{ALPHABET[:n]} z | {GERMAN[:40]}") != f"{ALPHABET[:n]} z"
        ),
    ),
    "a bold line heads the text": (11, lambda n: headline(f"<p><b>Dam opens</b></p>{LINE * n}")),
    "a short sentence does not start the text": (
        3,
        lambda n: not read(html(body=f"<p><b>Dam opens</b></p><p>{words(n)}.</p>")).headline,
    ),
    "larger type wins": (
        28,
        lambda n: headline(sized("Mill reopens", n - 1) + sized("Dam opens", n)) == "Dam opens",
    ),
    "bold small print is no headline": (
        10,
        lambda n: not headline(f'<p style="font-size:{n}px"><b>Dam opens</b></p>'),
    ),
    "a headline's class beats larger type": (
        20,
        lambda n: headline(sized("Dam opens", 10, "headline") + sized("Mill reopens", n)) == "Dam opens",
    ),
    "a title's class beats larger type": (
        19,
        lambda n: headline(sized("Dam opens", 16, "title") + sized("Mill reopens", n)) == "Dam opens",
    ),
}

PAGE_TYPES = {
    "a challenge has some text": (
        999,
        lambda n: reason(f"<p>{letters(n)}</p>", "Just a moment") is Reason.BLOCKED,
    ),
    "an error page has some text": (
        599,
        lambda n: reason(f"<p>{letters(n)}</p>", "Page not found") is Reason.SOFT_404,
    ),
    "a login page has some text": (
        199,
        lambda n: reason(f'<p>{letters(n)}</p><input type="password">') is Reason.PASSWORD,
    ),
    "a few links make no list": (2, lambda n: reason('<a href="/b">b</a>' * n) is Reason.NOT_ARTICLE),
    "a listing has an introduction": (
        300,
        lambda n: (
            read(
                html(news_article(), f"<p>{letters(n)}</p>{teasers(4)}"), "https://news.example/local"
            ).reason
            is Reason.LISTING
        ),
    ),
    "two teasers outweigh the text": (
        239,
        lambda n: reason(f"{H1}<p>{letters(n)}</p>{teasers(2)}") is Reason.LISTING,
    ),
    "many teasers outweigh the text": (
        1499,
        lambda n: reason(f"{H1}<p>{letters(n)}</p>{teasers(30)}") is Reason.LISTING,
    ),
    "a slug is a static page's": (
        3,
        lambda n: (
            not read(
                story(head=meta("og:type", "website") + meta("pubdate", TIME)),
                "https://news.example/" + "-".join(["word"] * n),
            ).article
        ),
    ),
}

IMAGES = {
    "a picture is too small": (
        118,
        lambda n: not read(story(f'<img src="/mill.jpg" width="{n + 1}">')).image,
    ),
    "a wide picture is no banner": (
        500,
        lambda n: read(story(f'<img src="/mill.jpg" width="{n}" height="100">')).image,
    ),
    "a long URL is used": (1994, lambda n: read(html(meta("og:image", f"/{letters(n)}.jpg"))).image),
    "a name with logo is a logo's": (
        2,
        lambda n: not is_photograph(f"https://news.example/{'word-' * n}logo.png"),
    ),
    "all declared pictures are kept": (
        3,
        lambda n: len(evidence(html(news_article(image=[f"/{each}.jpg" for each in range(n)]))).images) == n,
    ),
}

LANGUAGES = {
    "Greek letters may be a name": (30, lambda n: language("α" * n) is None),
    "a text is too short to detect": (79, lambda n: language(GERMAN[:n]) is None),
    "a text is too short to overrule": (149, lambda n: language(GERMAN[:n], "en") == "en"),
    "simplified characters may be a name": (3, lambda n: language("国" * n + "市" * 60, "zh-TW") == "zh-tw"),
    "a text with kana is Chinese": (8, lambda n: clues.script_of("の" * n + "市" * 80) == "CJK"),
    "a text with Greek letters is Latin": (
        14,
        lambda n: clues.script_of("α" * n + "1" * 80 + "ab") == "LATIN",
    ),
    "own letters may be a name's": (4, lambda n: not clues.by_letters(("þ" * n).ljust(1000), "LATIN")),
    "every use of a word counts": (5, lambda n: clues.by_words("the " * n + "x")["en"] == n / (n + 1)),
    "a late word counts": (897, lambda n: clues.by_words(" " * n + "the")),
    "few words do not confirm Finnish": (
        3,
        lambda n: (
            language(
                text_with("oli kun jo", n, "they thought nothing would change through working " * 5, 50), "fi"
            )
            != "fi"
        ),
    ),
    "English words outweigh German ones": (
        15,
        lambda n: language(text_with("und von mit auf", n, "the with from have " * 5, 50), "de") != "de",
    ),
    "few words do not overrule Luxembourgish": (
        10,
        lambda n: language(text_with("the with from have", n, size=50), "lb") == "lb",
    ),
    "few words do not show Basque": (2, lambda n: language(text_with("eta dira izan", n, size=80)) != "eu"),
    "Basque words do not outweigh English ones": (
        11,
        lambda n: (
            language(text_with("eta dira izan dute ditu", n, "the with from have will " * 2, 80)) != "eu"
        ),
    ),
}

SITES = {
    "the order holds against some of 100 pages": (
        10,
        lambda n: learn(pages(100, day_first=lambda each: each >= n)).day_first,
    ),
    "a name that some of 100 titles lack is the site's": (
        40,
        lambda n: learn(pages(100, title=lambda each: f"{each}" + " | Post" * (each >= n))).affixes,
    ),
    "some of 200 stories may share a photograph": (
        9,
        lambda n: (
            not learn(
                pages(
                    200,
                    dates=[("byline", "2030-03-10")],
                    images=lambda each: [("og:image", f"/{each * (each >= n)}.jpg")],
                )
            ).default_images
        ),
    ),
    "all shared endings are kept": (
        4,
        lambda n: len(learn(pages(3, title=lambda each: f"{each}" + " | Post" * n)).affixes) == n,
    ),
    "two times are the same minute": (
        59,
        lambda n: offset_between(NOW.replace(tzinfo=None) + timedelta(seconds=n), NOW) is not None,
    ),
    "a time zone holds against some of 20 days": (
        4,
        lambda n: "Asia/Kolkata" in possible_zones(times(20, 5.5)[n:] + times(n, -8)),
    ),
    "all days are tried": (
        59,
        lambda n: not possible_zones([times(n, [5.5, -8][each % 2])[each] for each in range(n)]),
    ),
}

LIMITS = SAFETY | STRUCTURE | DATE_RULES | HEADLINES | PAGE_TYPES | IMAGES | LANGUAGES | SITES


@pytest.mark.parametrize("statement", LIMITS)
def test_it_holds_up_to_its_limit(statement):
    limit, holds = LIMITS[statement]
    assert holds(limit)
    assert not holds(limit + 1)


def test_a_short_month_name_takes_no_ending():
    german = DateParser(NOW, ("de",))
    assert (german.value("1. Mais 2030"), german.value("1. Junis 2030")) == (None, "2030-06-01")


@pytest.mark.parametrize(("minutes", "exists"), [(345, True), (330, True), (315, False), (-720, False)])
def test_an_offset_must_be_in_use(minutes, exists):
    assert bool(offset_between(NOW.replace(tzinfo=None) + timedelta(minutes=minutes), NOW)) is exists
