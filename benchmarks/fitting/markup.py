"""The forms from which invented sites are put together. NOW_SHOWN and NOW_ISO become the time of the request."""

FORMS = {
    "frame": (
        "<header>{top}<nav>{menu}</nav></header><main>{main}</main><aside>{side}</aside><footer>{foot}</footer>",
        '<div id="a">{top}</div><div id="b">{menu}</div><div id="c"><div class="l">{main}</div><div class="r">{side}</div></div>{foot}',
        "<table><tr><td colspan=3>{top}</td></tr><tr><td>{menu}</td><td>{main}</td><td>{side}</td></tr><tr><td>{foot}</td></tr></table>",
        "<div>{top}</div><hr>{main}<aside>{side}</aside>",
        "{main}<aside>{side}</aside>",
    ),
    "masthead": (
        '<a href="/">{name}</a>', '<h1><a href="/">{name}</a></h1>', "<h1>{name}</h1>", '<img src="/top.png">',
        "<font size=6><b>{name}</b></font><br>", "<h1>{name}</h1><i>For the whole county since 1902</i>",
    ),
    "clock": (
        *[""] * 7, "<p>NOW_SHOWN</p>", "<font size=1>NOW_SHOWN</font>", "<div>Today is NOW_SHOWN</div>",
        '<time datetime="NOW_ISO">NOW_SHOWN</time>', " | NOW_SHOWN",
    ),
    "foot": ("", "© 2024 {name}", "© {name}. All rights reserved.", "<p>NOW_SHOWN</p>", "Page generated NOW_SHOWN"),
    "menu_item": ('<a href="{}">{}</a><br>', '<li><a href="{}">{}</a></li>'),
    "title": ("{title} | {name}", "{title} - {name}", "{name}: {title}", "{title}", "{title}", "{name}", ""),
    "path": (
        "/{slug}", "/{slug}/", "/a/{n}", "/s/{n}", "/item.php?id={n}", "/?p={n}", "/{when:%Y/%m/%d}/{slug}/",
        "/news/{slug}", "/{when:%Y/%m}/{slug}.html", "/{word}/{slug}", "/{when:%Y-%m-%d}-{slug}", "/category/{word}/{slug}", "/topics/{slug}", "/{word}",
    ),
    "static_path": ("/{slug}", "/{slug}/", "/page.php?id={n}", "/{slug}.html"),
    "box": ("<article>{}</article>", "<article>{}</article>", '<div class="entry">{}</div>', "<div>{}</div>", "{}"),
    "paragraph": ("<p>{}</p>", "<p>{}</p>", "<p>{}</p>", "<br>{}<br>"),
    "heading": (
        *["<h1>{headline}</h1>"] * 6, *["<h2>{headline}</h2>"] * 3, "<h3>{headline}</h3>",
        '<h1><span class="kicker">Region</span><span>{headline}</span></h1>', "<h2>{headline}<span>{date}</span></h2>",
        '<h2>{headline}<a href="#t">#</a></h2>', "<h1>From our region</h1><h3>{headline}</h3>", "<h1>Local</h1><h2>{headline}</h2>",
        "<font size=4><b>{headline}</b></font><br>", "<b>{headline}</b><br>", "<big><b>{headline}</b></big><br>",
        "<div>{headline}</div>", '<h2><a href="/">{headline}</a></h2>', '<h2><a href="/item.html">{headline}</a></h2>',
    ),
    "date": ("%d %B %Y", "%d %B %Y", "%B %d, %Y", "%Y-%m-%d", "%d.%m.%Y %H:%M", "%A, %d %B %Y, %H:%M", "%Y-%m-%d %H:%M"),
    "teaser": (
        '<div><h3><a href="{path}">{headline}</a></h3></div>', '<li><a href="{path}">{headline}</a></li>',
        '<li><a href="{path}">Go on to the {words}</a></li>', '<li><a href="{path}">More</a></li>',
        '<div><h2><a href="{path}">{headline}</a></h2><time datetime="{date_iso}">{date}</time><p>{sentence}</p></div>',
        '<p><a href="{path}"><b>{headline}</b></a><br><small>{date}</small><br>{sentence}</p>',
        '<li><a href="{path}">{headline}</a> ({date})</li>', '{date} <a href="{path}">{headline}</a><br>',
        '<div><h3>{headline}</h3><p>{date}</p><p>{sentence}</p><a href="{path}">Continue</a></div>',
        '<b>{headline}</b><br>By Jo Marsh, {date}<p>{sentence} <a href="{path}">Whole report</a></p>',
    ),
    "picture": (
        ("under", '<figure><img src="{picture}"></figure>'), ("under", '<img src="{picture}">'),
        ("above", '<div><img src="{picture}" width="900" height="500"></div>'), ("closing", '<p><img src="{picture}"></p>'),
        ("under", '<div class="by_author_jo"><img src="{picture}" width="640" height="400"></div>'),
    ),
}  # fmt: skip

_BYLINES = (
    "<p>{date}</p>", "<div>By Jo Marsh, {date}</div>", "<div>Posted {date}</div>", "<p>Written by Jo Marsh on {date}.</p>",
    '<time datetime="{date_iso}">{date}</time>', '<span class="date">{date}</span><br>', "<p>Skelbta: {date}</p>",
    "<p>{date} - Author: Jo Marsh - Topic: Region - Words: {words}</p>", '<time datetime="{date_iso}"></time>',
    '<div class="meta comments-count">{date}</div>', '<span class="date updated">{date}</span><br>',
    '<p>By Jo Marsh, Chief Reporter. {date}.</p>', '<p>Published <span class="updated">{date}</span></p>',
    '<abbr class="published" title="{date_iso}">Friday</abbr>', '<span data-time="{date_iso}">earlier</span>',
    '<p><time itemprop="dateModified">{date} | Updated {later}</time></p>', "<div>{age} hours ago</div>",
    "<p>By Jo Marsh, {age} hours ago</p>", "<p>Keista: {later}</p><p>Skelbta: {date}</p>",
)  # fmt: skip
DATE_PLACES = {
    **dict.fromkeys(("under", *(f"under {n}" for n in range(9))), ("under", _BYLINES)),
    "above": ("above", ("<small>{date}</small><br>", '<div class="nav-line">{date}</div>', *_BYLINES[:1], _BYLINES[4])),
    "below": ("below", ("<footer>{date}</footer>", "<p><i>Published {date}</i></p>", "<p>This post was posted on {date}. {sentence}</p>", _BYLINES[4])),
    "side": ("side", ("<dl><dt>Published</dt><dd>{date}</dd></dl>", _BYLINES[4], _BYLINES[4], _BYLINES[0])),
    "opening": ("opening", ("<p>York, {date} – {sentence} {sentence}</p>", "<p>[{date}] {sentence} {sentence}</p>")),
    "closing": ("closing", ("<p>{sentence} {sentence} (jm, {date})</p>",)),
}  # fmt: skip
"""Where a story has its date, and the forms that it has there."""

ADDITIONS = {
    "update": ("under", 0.8, (
        "<p>Updated {later}</p>", "<p>Last modified: {later}</p>", '<time class="updated" datetime="{later_iso}">{later}</time><br>',
        '<span class="last-updated">{later}</span><br>', '<p title="Last updated">{later}</p>', "<p>Updated 2 hours ago</p>",
        '<p>Updated <time datetime="{later_iso}">{later}</time></p>', '<span class="updated" hidden>{later}</span><br>',
        '<p><time itemprop="dateModified" datetime="{later_iso}">{later}</time></p>', '<p class="date date-modified">{later}</p>',
    )),
    "addendum": ("below", 0.4, ("<p>Update of {later}</p>", "<p>Edited {later}</p>")),
    "comments": ("below", 0.6, (
        '<div id="comments"><p>Sam, <time datetime="{later_iso}">{later}</time></p><p>{sentence}</p></div>',
        "<h3>2 comments</h3><div><b>Sam</b> {later}<p>{sentence}</p></div>",
        '<div class="comment"><meta itemprop="datePublished" content="{later_iso}">{sentence}</div>',
    )),
    "subject": ("under", 0.25, (
        "<p>The hall had closed on {other}.</p>", "<p>A study of it was published on {other}, the mayor says.</p>",
        "<figure><figcaption>The square, {other}</figcaption></figure>", "<p>Minutes of the meeting of {other}</p>", "<p>Talk of {other}</p>",
        '<blockquote>Jo Marsh <a href="https://social.example/7">{other}</a></blockquote>', "<p>Since {other} {sentence}</p>",
        '<p>See <a href="/minutes">the minutes of our meeting on {other}</a> too</p>', "<p>It began 2 hours ago, and goes on until night.</p>",
        '<p class="meta">{words} on {other}, {sentence}</p>', "<p>Born 3 June 1928</p>", "<p>Old barn, 9 August 2024</p>",
    )),
    "event": ("closing", 0.5, ('<div class="when"><time datetime="{other_iso}">{other}</time></div>', "<p>Where: the old barn, {other}</p>")),
    "latest": ("side", 1, ('<div class="related"><p>Published {other}</p></div>', '<b>Elsewhere</b><br><a href="/old">Bypass will open in the spring</a><br>2 May 2024')),
    "clock": ("above", 1, ('<p class="date">NOW_SHOWN</p>',)),
    "share": ("under", 1, ("<h2>Pass it on:</h2>",)),
    "subheading": ("closing", 0.4, ("<h2>{words}</h2><p>{sentence}</p>", "<h1>{words}</h1><p>{sentence}</p>")),
    "portrait": ("under", 1, ('<div class="byline"><img src="/media/jo-marsh.jpg"></div>', '<a href="/offer"><img src="/media/spring-offer.jpg"></a>')),
}  # fmt: skip
"""What else stories may show: where, on what share of them, and in what forms."""

EXTRAS = dict.fromkeys(ADDITIONS, 0.13) | {
    "update": 0.3, "subject": 0.35, "clock": 0.04, "pictures": 0.6, "related": 0.25, "whole_posts": 0.25, "events": 0.15,
    "dated_pages": 0.35, "search_title": 0.3, "shared_picture": 0.25, "script_app": 0.2, "second_template": 0.25, "latest_box": 0.12,
}  # fmt: skip
"""The share of sites that have each."""

META_DATES = (
    '<meta name="date" content="{}">', '<meta name="DC.date.issued" content="{}">', '<meta name="pubdate" content="{}">',
    '<script>var data = {{"publishDate": "{}"}}</script>',
)  # fmt: skip
STATIC_PAGES = (
    "About us",
    "Contact",
    "Our history",
    "How to reach the office",
    "Place an advert",
    "Who is who",
    "Jobs",
    "Privacy policy",
)
LISTS = (
    ("/local", "Local", 8), ("/local?page=2", "Local", 4), ("/tag/farming", "Farming", 1), ("/topic/old-roads/", "Old roads", 2),
    ("/2024/05/", "May 2024", 3), ("/list.php?id=4", "Sport", 2), ("/author/jo-marsh", "Jo Marsh", 3),
    ("/news/page/3/", "Reports from the region", 3), ("/c/12", "Culture", 1), ("/index.php?month=5", "May 2024", 1),
)  # fmt: skip
EVENT = '<h1>{headline}</h1><p class="when">{date}</p><p>The old barn</p>'
ERRORS = (
    ("Page not found", "Try the search."), ("404", "There is nothing at this address."), ("Error 404 - Not found", ""),
    ("Just a moment...", "Your browser is being checked."), ("Sorry, this page could not be found.", "Go to the front page."),
)  # fmt: skip
