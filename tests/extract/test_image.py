import pytest

from tests.extract.pages import TEXT, html, meta, news_article, read, story

PHOTO = "https://news.example/media/mill.jpg"


@pytest.mark.parametrize(
    "page",
    [
        html(meta("og:image:secure_url", PHOTO)),
        html(meta("og:image", "/media/mill.jpg")),
        html('<base href="/media/">' + meta("twitter:image", "mill.jpg")),
        html(news_article(image="urn:wire:photo:55") + meta("og:image", PHOTO)),
        html(news_article(image=[{"@type": "ImageObject", "url": "//news.example/media/mill.jpg"}])),
        html(news_article(image="/media/mill.webp") + meta("og:image", PHOTO)),
        html(news_article(image="/lp.png", publisher={"logo": {"url": "/lp.png"}}) + meta("og:image", PHOTO)),
        story(f'<img src="{PHOTO}">', head=meta("og:image", "/static/site-logo.png")),
        story(f'<figure><img src="{PHOTO}"></figure>', head=meta("og:image", "/cards/with-a-caption.jpg")),
        story('<figure><img src="/media/mill-300x200.jpg"></figure>', head=meta("og:image", PHOTO)),
        story(text=f'{TEXT}<p><img src="/media/chart.png"></p>', head=meta("og:image", PHOTO)),
        story(f'<img src="data:image/gif;base64,R0lG" data-src="{PHOTO}">'),
        story(f'<img src="/blank.gif" data-lazy-src="{PHOTO}">'),
        story('<img srcset="/media/mill-s.jpg 300w, /media/mill.jpg 900w,/media/mill-m.jpg 600w">'),
        story('<img src="/media/mill-s.jpg" srcset="/media/mill-s.jpg 300w, /media/mill.jpg 900w">'),
        story(f'<picture><source srcset="{PHOTO}"><img alt=""></picture>'),
        story(f'<noscript><img src="{PHOTO}"></noscript>'),
        story(
            f'<img class="avatar" src="/ann.jpg"><img src="/t.gif" width="1" height="1"><img src="{PHOTO}">'
        ),
    ],
)
def test_the_articles_picture(page):
    assert read(page).image == PHOTO


@pytest.mark.parametrize(
    "page",
    [
        story(before='<header><img src="/media/lp.png"></header>'),
        html(body=f'<header><img src="/media/lp.png"></header><h1>Mill reopens</h1>{TEXT}'),
        story(after=f'<aside><img src="{PHOTO}"></aside>'),
        story(f'<a href="/a/2"><img src="{PHOTO}"></a>'),
        story('<div class="byline"><img src="/media/ann-lee.jpg"></div>'),
        story('<img src="/media/sale.gif" width="468" height="60">'),
        story('<img src="https://stats.example/hit?page=1">'),
        story(head=meta("og:image", "/img/default-share.jpg")),
        story(head=meta("og:image", "/apple-touch-icon.png")),
        story(head=meta("og:image", PHOTO) + meta("robots", "noimageindex")),
    ],
)
def test_no_picture_of_its_own(page):
    assert read(page).image is None


@pytest.mark.parametrize(
    "name", ["club-shows-its-new-logo.jpg", "catalogo.jpg", "clear-sky.jpg", "jenson-button.jpg"]
)
def test_a_photograph_may_have_any_subject(name):
    assert read(html(meta("og:image", f"/media/{name}"))).image == f"https://news.example/media/{name}"
