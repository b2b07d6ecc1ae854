"""From a response's bytes to a tree, once."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from lxml import etree
from lxml.html import HtmlComment, HtmlElement, HTMLParser
from w3lib.encoding import html_encoding, html_to_unicode

from newsmap.fetch.requests import PAGE_LIMIT, Headers, normalize_headers
from newsmap_pipelines.reasons import Reason
from newsmap_pipelines.urls import absolute, normalize

TAG_LIMIT = 300_000  # The largest real pages have a tenth of this.

_OTHER_MEDIA = re.compile(r"\s*(?:image|audio|video|font)/|.*(?:pdf|json|zip|javascript|css|calendar|csv)\b")
_OTHER_CONTENT = re.compile(
    rb"%PDF|\x89PNG|GIF8|\xff\xd8\xff|PK\x03\x04|\x1f\x8b|RIFF"
    rb"|(?:\xef\xbb\xbf)?\s*(?:<\?[^>]*>\s*)*<(?:rss|feed|rdf:RDF|urlset|sitemapindex|svg)\b"
)
# lxml.html picks each element's class in Python, which doubles the cost of touching it.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement, comment=HtmlComment)


class Unreadable(Exception):
    """The bytes are no page that can be read."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail


@dataclass(frozen=True, slots=True)
class Page:
    root: HtmlElement
    """Shared by all readers, so never to be changed."""
    url: str
    base_url: str
    """What relative links start from."""
    headers: Mapping[str, str]
    fetched_at: datetime
    encoding: str

    def link(self, href: str) -> str | None:
        """The normalized URL that a link on the page leads to."""
        return normalize(href, self.base_url, self.encoding)

    def source(self, src: str) -> str | None:
        """The URL of a picture on the page."""
        return absolute(src, self.base_url, self.encoding)


def parse(
    body: bytes, url: str, *, headers: Headers, fetched_at: datetime, encoding: str | None = None
) -> Page:
    """Parse a response. `encoding` overrules all but a byte order mark."""
    headers = normalize_headers(headers)
    content_type = headers.get("content-type", "").partition("\n")[0]
    if len(body) > PAGE_LIMIT or (len(body) > TAG_LIMIT * len("<b>") and body.count(b"<") > TAG_LIMIT):
        raise Unreadable(Reason.TOO_LARGE, f"it is past {PAGE_LIMIT // 2**20} MB or {TAG_LIMIT:,} tags")
    if _OTHER_MEDIA.match(content_type.partition(";")[0].lower()) or _OTHER_CONTENT.match(body):
        raise Unreadable(Reason.NOT_HTML, f"its content is not HTML ({content_type or 'no type given'})")
    declared = f"text/html; charset={encoding}" if encoding else content_type
    encoding = html_encoding(declared, body, url=url or None)
    # libxml2 reads UTF-8 as it comes, but knows other encodings less well than browsers do.
    utf8 = body if encoding == "utf-8" else html_to_unicode(declared, body, url=url or None)[1].encode()
    root = _tree(utf8)
    base = next((href for each in root.iter("base") if (href := each.get("href"))), "")
    return Page(root, url, (base and absolute(base, url, encoding)) or url, headers, fetched_at, encoding)


def _tree(utf8: bytes) -> HtmlElement:
    if not utf8 or utf8.isspace():
        raise Unreadable(Reason.EMPTY, "the response is empty")
    if b"<" not in utf8:
        raise Unreadable(Reason.NOT_HTML, "it holds no markup")
    parser = HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    parser.set_element_class_lookup(_ONE_CLASS)
    utf8 = utf8.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")
    root: HtmlElement | None = etree.fromstring(utf8, parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log.filter_from_fatals()):
        raise Unreadable(Reason.TOO_LARGE, "its elements are nested more than 2,048 deep")
    if root is None:
        raise Unreadable(Reason.EMPTY, "the response holds no elements")
    if rest := list(root.itersiblings("html")):
        # An included header may end in </html>. Browsers read on; libxml2 starts a second tree.
        (root if (body := root.find("body")) is None else body).extend(rest)
    return root
