"""A generated paper of any size on loopback. It runs in a process of its own, so its work is not measured."""

import asyncio
import json
import multiprocessing
import random
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

NAME = "Larkfield Post"
_PER_LIST = 50
_FIRST = datetime.fromisoformat("2010-01-01T06:00:00+01:00")
_SECTIONS = ("local", "politics", "sport", "culture", "business")
_WHO = (
    "council",
    "harbour board",
    "school",
    "ferry company",
    "library",
    "fire brigade",
    "museum",
    "café owner",
)
_DOES = ("rejects", "approves", "delays", "reviews", "defends", "questions", "welcomes")
_WHAT = ("budget", "bridge plan", "new timetable", "flood wall", "parking fees", "market hall", "wind farm")


@dataclass(frozen=True)
class Paper:
    origin: str
    size: int
    heavy: bool
    """Heavy pages weigh what real ones do: about 270 KB, 2,000 elements and 200 links."""

    def truth(self, number: int) -> dict[str, str]:
        choose = random.Random(number).choice
        headline = f"{choose(_WHO).capitalize()} {choose(_DOES)} {choose(_WHAT)} in ward {number}"
        slug = re.sub(r"[^a-z0-9]+", "-", headline.lower())
        return {
            "url": f"{self.origin}/{choose(_SECTIONS)}/{slug}",
            "headline": headline,
            "published": (_FIRST + timedelta(minutes=7 * number)).isoformat(),
            "language": "en",
            "image": f"{self.origin}/photos/{number}.jpg",
        }

    def page(self, path: str) -> str | None:
        if story := re.search(r"-in-ward-(\d+)$", path):
            return self._story(int(story[1]))
        if re.fullmatch(r"/(?:page/\d+|topics/[\w-]+)?", path):
            return self._list(int(path[6:]) if path.startswith("/page/") else 0)
        return None

    def _story(self, number: int) -> str:
        story, chance = self.truth(number), random.Random(f"text {number}")
        data = {
            "@context": "https://schema.org",
            "@type": "NewsArticle",
            "headline": story["headline"],
            "datePublished": story["published"],
            "dateModified": story["published"],
            "image": [story["image"]],
            "author": {"@type": "Person", "name": "Staff Reporter"},
            "publisher": {"@type": "Organization", "name": NAME},
        }
        tags = {"type": "article", "title": story["headline"], "image": story["image"], "site_name": NAME}
        head = (
            f'<link rel="canonical" href="{story["url"]}">'
            + "".join(f'<meta property="og:{name}" content="{value}">' for name, value in tags.items())
            + f'<script type="application/ld+json">{json.dumps(data)}</script>'
        )
        text = "".join(f"<p>{_sentences(chance, 4)}</p>" for _ in range(14 if self.heavy else 3))
        shares = "".join(
            f'<a href="https://{host}.example/share?u={story["url"]}">Share</a>'
            for host in ("social", "chat", "mail")[: 3 * self.heavy]
        )
        related = self._teasers(chance.randrange(self.size) for _ in range(10 if self.heavy else 2))
        main = (
            f'<article class="story"><h1>{story["headline"]}</h1><p class="byline">By Staff Reporter, '
            f'<time datetime="{story["published"]}">{story["published"][:10]}</time></p>{shares}'
            f'<figure><img src="{story["image"]}" width="1200" height="675" alt=""></figure>'
            f'<div class="story-body">{text}</div></article><aside class="related">{related}</aside>'
        )
        return self._frame(story["headline"], head, main)

    def _list(self, page: int) -> str:
        numbers = range(page * _PER_LIST, min((page + 1) * _PER_LIST, self.size))
        onward = f'<a rel="next" href="/page/{page + 1}">Older</a>' if numbers.stop < self.size else ""
        return self._frame("Latest news", "", f"<h1>Latest news</h1>{self._teasers(iter(numbers))}{onward}")

    def _teasers(self, numbers: Iterator[int]) -> str:
        return "".join(
            f'<div class="teaser"><h3><a href="{story["url"].removeprefix(self.origin)}">{story["headline"]}'
            "</a></h3></div>"
            for story in map(self.truth, numbers)
        )

    def _frame(self, title: str, head: str, main: str) -> str:
        assets, header, footer = self._furniture if self.heavy else ("", '<a href="/">Home</a>', "")
        return (
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title} | {NAME}</title>'
            f"{head}{assets}</head><body><header>{header}</header><main>{main}</main>"
            f"<footer>{footer}</footer></body></html>"
        )

    @cached_property
    def _furniture(self) -> tuple[str, str, str]:
        chance = random.Random(0)
        style = "".join(f".c-{n}__item>.is-active{{margin:{n % 9}px;color:#{n:06x}}}\n" for n in range(1100))
        state = json.dumps([{"id": n, "text": _sentences(chance, 1)} for n in range(900)], ensure_ascii=False)
        assets = (
            "".join(f'<meta name="app-setting-{n}" content="value {n}">' for n in range(25))
            + "".join(f'<link rel="preload" as="font" href="/fonts/{n}.woff2">' for n in range(15))
            + "".join(f'<script defer src="/scripts/{n}.js"></script>' for n in range(20))
            + f"<style>{style}</style>"
        )
        topics = [f"/topics/{who}-{what}".replace(" ", "-") for who in _WHO[:6] for what in _WHAT]
        places = [*topics * 3, *(f"https://partner-{n}.example/" for n in range(40))]
        icon = '<svg class="icon" viewBox="0 0 24 24"><path d="M4 12h16M12 4v16"></path></svg>'
        menu = [
            f'<li class="menu__item menu__item--{n}"><a class="menu__link" data-track="menu-{n}" '
            f'href="{place}">{icon}<span class="menu__label">Topic {n}</span></a></li>'
            for n, place in enumerate(places)
        ]
        boxes = "".join(
            f'<div class="c-{n} box box--promo" data-slot="{n}"><div class="box__inner">'
            '<span class="box__label">Offer</span><button class="box__button">Open</button></div></div>'
            for n in range(250)
        )
        popular = self._teasers(iter(range(min(20, self.size))))
        header = f'<a href="/">{NAME}</a><nav><ul>{"".join(menu[:100])}</ul></nav>'
        footer = f"{popular}{boxes}<ul>{''.join(menu[100:])}</ul><script>window.state={state}</script>"
        return assets, header, footer


def _sentences(chance: random.Random, count: int) -> str:
    choose = chance.choice
    return " ".join(
        f"The {choose(_WHO)} {choose(_DOES)} the {choose(_WHAT)}, which the {choose(_WHO)} has called "
        "“a matter for the whole town”."
        for _ in range(count)
    )


@contextmanager
def serving(size: int, *, heavy: bool) -> Iterator[Paper]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        paper = Paper(f"http://127.0.0.1:{listener.getsockname()[1]}", size, heavy)
        server = multiprocessing.Process(target=_serve, args=(paper, listener))
        server.start()
        try:
            yield paper
        finally:
            server.kill()
            server.join()


def _serve(paper: Paper, listener: socket.socket) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                page = paper.page((await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
                body = (page or "").encode()
                head = f"HTTP/1.1 {'200 OK' if page else '404 Not Found'}\r\nContent-Length: {len(body)}\r\n"
                writer.write(f"{head}Content-Type: text/html; charset=utf-8\r\n\r\n".encode() + body)

    async def run() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(run())
