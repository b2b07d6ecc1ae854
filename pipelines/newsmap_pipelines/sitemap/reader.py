"""Reading an untrusted sitemap one entry at a time.

This uses expat because findings need exact lines. libxml2 only estimates them past line 65,535.
"""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.parsers import expat

from newsmap_pipelines.messages import Message
from newsmap_pipelines.sitemap import rules
from newsmap_pipelines.sitemap.files import GZIP_MAGIC
from newsmap_pipelines.sitemap.findings import error
from newsmap_pipelines.sitemap.rules import quoted

MAX_DEPTH = 20  # A news sitemap has five levels.
# An entry with the 1,000 images that Google allows stays below both of these.
MAX_ENTRY_BYTES = 2 * 2**20
MAX_ENTRY_ELEMENTS = 10_000
XML_SPACE = " \t\r\n"

Report = Callable[[int, Message], None]

_CHUNK = 2**16
# Each namespace with its usual prefix and its usual misspellings. One of those gives one finding, and the
# rest of the file is then read as it was meant.
_NAMESPACES = (
    (rules.NEWS_NS, "news:", re.compile("sitemap-news", re.I)),
    (rules.IMAGE_NS, "image:", re.compile("sitemap-image", re.I)),
    (rules.XHTML_NS, "xhtml:", re.compile(r"w3\.org/.*xhtml", re.I)),
    (rules.SITEMAP_NS, "", re.compile(r"^$|/schemas/sitemap/", re.I)),
)
_NOT_A_SITEMAP = "Give the file or URL of an XML sitemap. A site's robots.txt usually names it."
_SYNTAX_FIXES = {
    expat.errors.XML_ERROR_MISPLACED_XML_PI: "Remove everything before <?xml, even spaces and empty lines.",
    expat.errors.XML_ERROR_INVALID_TOKEN: "Write & as &amp; and < as &lt;, remove control characters, "
    "and save the file as UTF-8.",
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: "Write the character itself. XML knows none of HTML's names.",
    expat.errors.XML_ERROR_UNBOUND_PREFIX: "Declare the prefix with an xmlns attribute on the root element.",
    expat.errors.XML_ERROR_BAD_CHAR_REF: "Remove the control character.",
    expat.errors.XML_ERROR_NO_ELEMENTS: "The file ends too early. Write it again, in full.",
    expat.errors.XML_ERROR_UNCLOSED_TOKEN: "The file ends too early. Write it again, in full.",
    expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: "Remove what follows the root element.",
}


@dataclass(slots=True)
class Node:
    name: str
    """With the usual prefix, whichever the file uses: `news:title`. In other namespaces, `{uri}name`."""
    line: int
    attributes: dict[str, str]
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    @property
    def value(self) -> str:
        return self.text.strip(XML_SPACE)

    def all(self, name: str) -> list["Node"]:
        return [child for child in self.children if child.name == name]

    def first(self, *path: str) -> "Node | None":
        for child in self.children:
            if child.name == path[0]:
                return child.first(*path[1:]) if path[1:] else child
        return None


class _Stop(Exception):
    def __init__(self, fault: Message) -> None:
        self.fault = fault


class SitemapReader:
    """Gives the children of a sitemap's root, and reports what is wrong below the level of elements."""

    def __init__(self, stream: BinaryIO, report: Report) -> None:
        self.root: Node | None = None
        self.finished = False
        """Whether the file was read to its end."""
        self._stream, self._report = stream, report
        self._open: list[Node] = []
        self._texts: list[list[str]] = []
        self._ready: list[Node] = []
        self._prefixes: dict[str, str] = {}
        self._size = self._entry_start = self._entry_elements = 0
        self._parser = parser = expat.ParserCreate(namespace_separator="}")
        parser.buffer_text = True
        parser.XmlDeclHandler = self._declaration
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.DefaultHandlerExpand = lambda _: self._mark()

    def entries(self) -> Iterator[Node]:
        try:
            for chunk in self._chunks():
                self._feed(chunk)
                yield from self._ready
                self._ready.clear()
            self._feed(b"")
            self.finished = True
        except _Stop as stop:
            self._report(self._parser.CurrentLineNumber, stop.fault)
        yield from self._ready

    def _chunks(self) -> Iterator[bytes]:
        packed = self._stream.read(len(GZIP_MAGIC)) == GZIP_MAGIC
        self._stream.seek(0)
        stream = gzip.GzipFile(fileobj=self._stream) if packed else self._stream
        try:
            while chunk := stream.read(_CHUNK):
                yield chunk
        except (gzip.BadGzipFile, EOFError, zlib.error) as damage:
            fault = error("gzip", f"The gzip data is damaged: {damage}", "Pack the file again.")
            raise _Stop(fault) from None

    def _feed(self, chunk: bytes) -> None:
        if not self._size:
            self._opening(chunk)
        self._size += len(chunk)
        if self._size > rules.MAX_BYTES:
            raise _Stop(rules.TOO_LARGE)
        try:
            self._parser.Parse(chunk, not chunk)
        except expat.ExpatError as syntax:
            cause = expat.errors.messages[syntax.code]
            problem = f"The XML is broken at column {syntax.offset + 1}: {cause}"
            raise _Stop(error("xml", problem, _SYNTAX_FIXES.get(cause, "Repair the markup here."))) from None
        except (LookupError, ValueError):
            fault = error("encoding", "The rest cannot be read in this encoding", "Save the file as UTF-8.")
            raise _Stop(fault) from None
        if self._size - self._entry_start > MAX_ENTRY_BYTES:
            raise _past_limit(f"One entry is larger than {MAX_ENTRY_BYTES // 2**20} MB")

    def _opening(self, chunk: bytes) -> None:
        text = chunk.removeprefix(codecs.BOM_UTF8).lstrip()
        if b"\0" in chunk[:4] and b"<" in chunk[:4]:
            self._report(1, error("encoding", "The file is UTF-16", "Save it as UTF-8."))
        elif not text and len(chunk) < _CHUNK:
            raise _Stop(error("not-a-sitemap", "The file is empty", "Write it again, in full."))
        elif re.match(rb"<!doctype html|<html", text, re.I):
            raise _Stop(error("not-a-sitemap", "This is an HTML page", _NOT_A_SITEMAP))
        elif text and b"<" not in text:
            raise _Stop(error("not-a-sitemap", "This is not XML", _NOT_A_SITEMAP))

    def _declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        if version != "1.0":
            self._report(1, error("xml", f"The XML version is {quoted(version)}", 'Write version="1.0".'))
        if encoding and encoding.upper() not in ("UTF-8", "US-ASCII"):
            fix = 'Save the file as UTF-8, and write encoding="UTF-8".'
            self._report(1, error("encoding", f"The declared encoding is {quoted(encoding)}", fix))

    def _doctype(self, *_: object) -> None:
        """Entities can be declared nowhere else, so stopping here means that none is ever resolved."""
        raise _Stop(error("doctype", "The file has a DOCTYPE, and is read no further", "Remove it."))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._mark()
        self._entry_elements += 1
        if len(self._open) >= MAX_DEPTH:
            raise _past_limit(f"Elements are nested more than {MAX_DEPTH} deep")
        if self._entry_elements > MAX_ENTRY_ELEMENTS:
            raise _past_limit(f"One entry has more than {MAX_ENTRY_ELEMENTS:,} elements")
        namespace, _, name = tag.rpartition("}")
        if not self._open and name not in ("urlset", "sitemapindex"):
            problem = f"The root element is {quoted(name)}, not urlset or sitemapindex"
            raise _Stop(error("not-a-sitemap", problem, _NOT_A_SITEMAP))
        node = Node(self._prefix(namespace) + name, self._parser.CurrentLineNumber, attributes)
        if not self._open:
            node.name, self.root = name, node
            if self._prefix(namespace):
                raise _Stop(_wrong_namespace(namespace, rules.SITEMAP_NS))
        elif len(self._open) > 1:
            self._open[-1].children.append(node)
        self._open.append(node)
        self._texts.append([])

    def _end(self, _: str) -> None:
        node = self._open.pop()
        node.text = "".join(self._texts.pop())
        if len(self._open) == 1:
            self._ready.append(node)
        self._mark()

    def _text(self, text: str) -> None:
        self._mark()
        # The root's text grows with the file, and one stray piece of it is enough for a finding.
        if len(self._open) > 1 or (text.strip(XML_SPACE) and not self._texts[0]):
            self._texts[-1].append(text)

    def _mark(self) -> None:
        """Between entries, start the limits on one entry afresh."""
        if len(self._open) <= 1:
            self._entry_start, self._entry_elements = self._parser.CurrentByteIndex, 0

    def _prefix(self, namespace: str) -> str:
        if namespace not in self._prefixes:
            if len(namespace) > rules.MAX_URL_LENGTH:  # Every element's name would hold a copy.
                raise _Stop(error("limit", "A namespace is longer than any URL", "Correct its xmlns."))
            self._prefixes[namespace] = f"{{{namespace}}}"
            for right, prefix, misspelt in _NAMESPACES:
                if misspelt.search(namespace):
                    self._prefixes[namespace] = prefix
                    if namespace != right:
                        self._report(self._parser.CurrentLineNumber, _wrong_namespace(namespace, right))
                    break
        return self._prefixes[namespace]


def _wrong_namespace(namespace: str, right: str) -> Message:
    problem = f"The namespace is {quoted(namespace)}" if namespace else "The element has no namespace"
    return error("namespace", problem, f"Declare exactly {right}")


def _past_limit(problem: str) -> _Stop:
    return _Stop(error("limit", f"{problem}, so the rest is not read", "Look for a tag that is not closed."))
