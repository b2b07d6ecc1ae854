"""Invented sites, for what is rare on the recorded ones: clocks, updates, events and error pages."""

import json
import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone

from benchmarks.fitting import markup
from benchmarks.fitting.examples import Example, Label
from newsmap.evidence.mentions import Mentions

NOW = datetime(2024, 5, 17, 13, tzinfo=UTC)
ORIGIN = "https://paper.example"
_WORDS = """river village harbour market school railway festival orchard museum library garden theatre plans
votes opens closes wins loses delays repairs welcomes warns after before during without beyond winter autumn
morning traffic budget housing football weather farmers teachers families visitors
the a of to and in for with on"""


@dataclass(frozen=True)
class Item:
    """A story, or another page with a text."""

    number: int
    headline: str
    path: str
    when: datetime
    picture: str | None = None


def invented_site(seed: int) -> Example:
    return _Site(seed).example()


class _Site:
    """Each has one form of everything, and some pages with an oddity."""

    def __init__(self, seed: int) -> None:
        self._chance, self._seed = random.Random(seed), seed
        town = self._pick("The ", "") + self._words(self._pick(1, 2)).title()
        self._name = f"{town} {self._pick('Post', 'Times', 'Herald')}"
        self._zone = timezone(timedelta(hours=self._pick(0, 1, 2, -5, 8)))
        self._forms = {name: self._pick(*forms) for name, forms in markup.FORMS.items()}
        self._metadata = self._pick(
            "", "", "", "", "news", "news", "news", "graph", "plugin", "meta", "build", "edit"
        )
        self._place = self._pick(
            *markup.DATE_PLACES, *[""] * (12 if self._metadata in ("news", "graph", "plugin") else 2)
        )
        if self._metadata == "meta" and self._maybe(0.6):
            self._place = ""
        if self._metadata in ("build", "edit"):
            self._place = "under"
        self._is_edition, self._is_live = self._maybe(0.07), self._maybe(0.15)
        self._extras = {name for name, share in markup.EXTRAS.items() if self._maybe(share)}
        if self._metadata in ("news", "graph") and self._maybe(
            0.5
        ):  # Such a site needs to show nothing else.
            self._forms |= {
                "frame": "{main}",
                "path": self._pick("/a/{n}", "/{word}", "/{slug}", "/{word}/{word}"),
            }
        if self._maybe(0.25) and "{n}" in self._forms["path"]:
            self._forms["static_path"] = self._forms["path"]
        self._stories = [
            self._item(number, self._forms["path"]) for number in range(self._pick(3, 6, 10, 14))
        ]
        self._static = [
            Item(90 + n, name, self._path(self._forms["static_path"], name, 90 + n), self._time(9))
            for n, name in enumerate(self._chance.sample(markup.STATIC_PAGES, 3))
        ]

    def example(self) -> Example:
        example = Example(f"invented {self._seed}", "invented")
        for path, page, label in [*map(self._story_page, self._stories), *self._other_pages()]:
            story = next((story for story in self._stories if story.path == path), None)
            now = (
                story.when + timedelta(seconds=self._pick(1, 40, 200))
                if story and self._is_live and story.when < NOW
                else NOW
            )
            clock = now.astimezone(self._zone)
            page = page.replace("NOW_ISO", clock.isoformat()).replace("NOW_SHOWN", self._written(clock))
            example.add(ORIGIN + path, page.encode(), now, label, "text/html; charset=utf-8")
        for story in self._stories[: self._pick(0, 3, 10)]:
            title = self._search_title(story) if "search_title" in self._extras else story.headline
            example.feeds[ORIGIN + story.path] = Mentions(
                feed_time=story.when.astimezone(UTC), feed_titles=(title,)
            )
        return example

    def _pick(self, *options):
        return self._chance.choice(options)

    def _maybe(self, share: float) -> bool:
        return self._chance.random() < share

    def _words(self, count: int) -> str:
        return " ".join(self._chance.sample(_WORDS.split()[: 39 if count < 3 else None], count))

    def _text(self, paragraphs: int) -> str:
        sentence = lambda: self._words(self._pick(9, 13, 18)).capitalize() + "."  # noqa: E731
        texts = (" ".join(sentence() for _ in range(self._pick(1, 2, 3, 4))) for _ in range(paragraphs))
        return "".join(self._forms["paragraph"].format(text) for text in texts)

    def _time(self, number: int) -> datetime:
        age = (
            timedelta(hours=3)
            if self._is_edition
            else timedelta(hours=number**2.5 * 3, minutes=self._chance.randrange(10, 170))
        )
        return (NOW - age).astimezone(self._zone).replace(second=0)

    def _path(self, form: str, name: str, number: int, when: datetime = NOW) -> str:
        slug = name.lower().replace(" ", "-")
        return form.format(n=number + 1, slug=slug, when=when, word=_WORDS.split()[number % 39])

    def _item(self, number: int, form: str) -> Item:
        headline, when = (
            self._words(self._pick(1, 2, 2, 3, 4, 5, 5, 6, 7, 9)).capitalize(),
            self._time(number),
        )
        if number == 2 and self._metadata == "news" and self._maybe(0.3):
            when += timedelta(days=self._pick(2, 5, 40, 400))  # It is scheduled.
        picture = f"/media/{self._seed}-{number}-{self._words(1)}.jpg" if self._maybe(0.6) else None
        return Item(number, headline, self._path(form, headline, number, when), when, picture)

    def _written(self, when: datetime) -> str:
        return when.strftime(self._forms["date"]).replace(" 0", " ")

    def _search_title(self, item: Item) -> str:
        return f"All about the {' '.join(random.Random(item.number).sample(_WORDS.split(), 5))}"

    def _fill(self, form: str, item: Item, **more: str) -> str:
        later = min(
            item.when + timedelta(hours=self._pick(1, 30, 200)), max(NOW, item.when + timedelta(minutes=9))
        ).astimezone(self._zone)
        other = item.when + timedelta(days=self._pick(-4000, -300, -20, -5, 6, 30))
        values = {"headline": item.headline, "path": item.path, "picture": item.picture, "name": self._name}
        for name, when in (("date", item.when), ("later", later), ("other", other)):
            values |= {name: self._written(when), f"{name}_iso": when.isoformat()}
        age = max(round((NOW - item.when) / timedelta(hours=1)), 1)
        return form.format(
            **values, **more, age=age, words=self._words(5), sentence=self._words(16).capitalize() + "."
        )

    def _body(
        self, item: Item, *, place: str, is_story: bool = True, heading: str | None = None
    ) -> tuple[str, str]:
        """The markup of an item, and what it adds beside the page's content."""
        forms, parts = (
            self._forms,
            dict.fromkeys(("above", "under", "opening", "closing", "below", "side"), ""),
        )
        if place:
            parts[markup.DATE_PLACES[place][0]] = self._fill(self._form_of(place), item)
        for extra in sorted(self._extras & markup.ADDITIONS.keys()) if is_story else ():
            where, share, _ = markup.ADDITIONS[extra]
            if self._maybe(share):
                added = self._fill(self._form_of(extra), item)
                parts[where] = (
                    added + parts[where] if self._seed % 2 and where == "under" else parts[where] + added
                )
        if item.picture and "pictures" in self._extras:
            parts[forms["picture"][0]] += self._fill(forms["picture"][1], item)
        text = (
            self._text(self._pick(1, 2, 2, 3, 6))
            if self._maybe(0.85) or not is_story or place in ("opening", "closing")
            else self._pick("<p>More to follow.</p>", "<p>It was a fine day out.</p>", "<video></video>")
        )
        title = self._fill(heading or forms["heading"], item)
        content = "{above}{0}{under}{opening}{1}{closing}{below}".format(title, text, **parts)
        return forms["box"].format(content), parts["side"]

    def _form_of(self, name: str) -> str:
        forms = markup.DATE_PLACES[name][1] if name in markup.DATE_PLACES else markup.ADDITIONS[name][2]
        return random.Random(f"{self._seed} {name}").choice(forms)

    def _story_page(self, story: Item) -> tuple[str, str, Label]:
        is_hidden = self._metadata in ("news", "graph") and "script_app" in self._extras
        main, side = (
            (self._pick("", self._text(2), "<h1>Local affairs</h1>" + self._text(2)), "")
            if is_hidden
            else self._body(story, place=self._place)
        )
        if "second_template" in self._extras and story.number % 3 == 1:
            main = f'<section class="feature"><div>{main}</div></section>'
        if "related" in self._extras:
            others = self._teasers(
                [other for other in self._stories if other != story][: self._pick(1, 3, 8)], "teaser"
            )
            main, side = (main + others, side) if self._seed % 3 == 0 else (main, side + others)
        is_searched = (
            "search_title" in self._extras and self._forms["heading"].startswith("<h1>") and not is_hidden
        )
        title = self._search_title(story) if is_searched else story.headline
        has_picture = "pictures" in self._extras and not is_hidden
        head = self._head(replace(story, headline=title), is_story=True)
        images = (story.picture,) if story.picture and (has_picture or story.picture in head) else ()
        label = Label(True, (story.headline,), (str(story.when.date()),), story.when.isoformat(), images)
        is_shown = (
            (self._place and not is_hidden)
            or "when" in self._forms["path"]
            or "{date}" in self._forms["heading"]
        )
        if not (is_shown or self._metadata or "{date" in self._forms["teaser"]):
            label = replace(label, is_story=True if self._seed % 2 else None)
        return story.path, self._page(main, title, head, side), label

    def _head(self, item: Item, *, is_story: bool) -> str:
        kind, iso = self._metadata, item.when.isoformat()
        if kind == "build":
            iso = "NOW_ISO" if self._seed % 2 else (NOW - timedelta(minutes=7)).isoformat()
        elif kind == "edit":
            iso = max(item.when + timedelta(hours=1), NOW - timedelta(minutes=item.number * 3)).isoformat()
        elif not is_story and kind != "plugin":
            return ""
        picture = item.picture if self._seed % 3 else None
        picture = picture or ("/media/town-view.jpg" if "shared_picture" in self._extras else None)
        data = {
            "@type": "NewsArticle"
            if kind == "news"
            else "Article"
            if is_story or self._seed % 2
            else "WebPage",
            "headline": item.headline,
            "datePublished": iso,
            "image": picture,
        }
        script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        tags = {"og:type": "article", "article:published_time": iso, "og:image": picture}
        graph = "".join(f'<meta property="{name}" content="{text}">' for name, text in tags.items() if text)
        return {
            "": "",
            "news": script,
            "plugin": graph + script,
            "graph": graph + f'<meta property="og:title" content="{item.headline}">',
            "meta": random.Random(self._seed).choice(markup.META_DATES).format(iso),
            "edit": f'<div><meta itemprop="datePublished" content="{iso}"></div>',
        }.get(kind, graph)

    def _teasers(self, items: list[Item], form: str) -> str:
        if form == "whole":
            linked = (
                self._forms["heading"].replace("{headline}", '<a href="{path}">{headline}</a>')
                if self._seed % 4
                else None
            )
            return "".join(
                self._body(item, place=self._place, is_story=False, heading=linked)[0] for item in items
            )
        return "".join(self._fill(self._forms[form], item) for item in items)

    def _page(self, main: str, title: str, head: str = "", side: str = "") -> str:
        forms = self._forms
        menu = "".join(forms["menu_item"].format(item.path, item.headline) for item in self._static)
        menu += forms["menu_item"].format("/local", "Local")
        if "latest_box" in self._extras:
            side += ("<nav>" if self._seed % 2 else "<div>") + "".join(
                f'<div><a href="{story.path}">{story.headline}</a></div>' for story in self._stories
            )
        top = forms["masthead"].format(name=self._name) + forms["clock"]
        body = forms["frame"].format(
            top=top, menu=menu, main=main, side=side, foot=forms["foot"].format(name=self._name)
        )
        written = forms["title"].format(title=title, name=self._name) if title else self._name
        if self._metadata in ("news", "graph", "plugin") and self._seed % 2:
            head += f'<meta property="og:site_name" content="{self._name}">'
        return f'<html lang="en"><head><title>{written}</title>{head}</head><body>{body}</body></html>'

    def _other_pages(self):
        stories, no = self._stories, Label(False)
        style, sites = (
            "whole" if "whole_posts" in self._extras else "teaser",
            self._metadata in ("plugin", "build"),
        )
        heading = self._pick("<h1>{}</h1>", "<h2>{}</h2>", "", '<font size="5">{}</font><br>')
        events = [
            replace(self._item(50 + n, self._pick("/events/{slug}")), when=NOW + timedelta(days=9 * n - 10))
            for n in range(self._pick(2, 5, 12) * ("events" in self._extras))
        ]
        shown = [] if "latest_box" in self._extras and self._seed % 3 else stories
        yield "/", self._page(self._teasers(shown, style), ""), no
        for path, title, count in self._chance.sample(markup.LISTS, 5 if shown else 0):
            shown = (
                events
                if path == "/local" and events
                else self._chance.sample(stories, min(count, len(stories)))
            )
            item = Item(70, title, path, self._time(5))
            intro = self._text(1) * self._maybe(0.2)
            head = (
                self._head(item, is_story=False)
                if sites
                else self._head(shown[0], is_story=True) * self._maybe(0.1)
            )
            yield (
                path,
                self._page(heading.format(title) + intro + self._teasers(shown, style), title, head),
                no,
            )
        for item in self._static:
            is_dated = "dated_pages" in self._extras and self._place
            main, side = self._body(item, place=self._place * bool(is_dated), is_story=False)
            label = Label(
                False,
                (item.headline,),
                None if is_dated or self._metadata == "plugin" or "{date}" in self._forms["heading"] else (),
            )
            yield item.path, self._page(main, item.headline, self._head(item, is_story=False), side), label
        for item in events:
            main = self._fill(markup.EVENT, item) + self._text(1)
            yield item.path, self._page(main, item.headline), no
        title, text = self._pick(*markup.ERRORS)
        main = (
            f"<h1>{title}</h1><p>{text}</p>"
            if self._maybe(0.6)
            else self._body(replace(stories[0], headline=title), place=self._place, is_story=False)[0]
        )
        path = self._path(self._forms["path"], self._words(4), 60)
        head = self._head(replace(stories[0], headline=title), is_story=True) * (
            self._metadata == "graph" and self._maybe(0.5)
        )
        yield path, self._page(main, title, head), no
