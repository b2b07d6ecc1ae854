import gzip
import io
import zipfile

import pytest

from newsmap.discovery.sources.traffic import read_traffic, urls_to_archive
from newsmap_pipelines.errors import UsageError
from newsmap_pipelines.store.archive.catalog import Kind
from tests.redirects.plans import SITE, compared, entry, stories

A, B = f"{SITE}/br%C3%BCcke", f"{SITE}/b"
EXPORT = f"Top pages,Clicks,Impressions,CTR,Position\n{A},1234,9000,1.2%,3.5\n{B},0,5,0%,9\n"


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as export:
        for name, text in files.items():
            export.writestr(f"{name}.csv", text)
    return content.getvalue()


def logged(*requests, agent="Mozilla/5.0"):
    line = '192.0.2.1 - - [10/Mar/2030:09:00:00 +0100] "{} HTTP/2.0" {} 512 "-" "{}"\n'
    return "".join(line.format(*each.rsplit(" ", 1), agent) for each in requests)


def saved(tmp_path, content):
    (path := tmp_path / "traffic").write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


EXPORTS = {
    "as downloaded": zipped(
        Queries="Top queries,Clicks\nmill,7\n", Filters=f"Filter,Value\nPage,{B}\n", Pages=EXPORT
    ),
    "unpacked": EXPORT,
    "German Excel": f"Die häufigsten Seiten;Klicks;Impressionen;CTR;Position\r\n{A};1.234;9.000;1,2%;3,5\r\n{B};0;5;0%;9\r\n".encode(
        "cp1252"
    ),
    "Japanese": f'\ufeff上位のページ,クリック数,表示回数,CTR,掲載順位\n{SITE}/brücke,"1,234",9,1%,3\n{B}#top,-,5,0%,9\n',
    "French Unicode text": f"Mars 2030\n\nPages\tImpressions\tClics\n{A}\t9\t1\u202f234\n{B}\t5\t\nTotal\t14\t1234\n".encode(
        "utf-16"
    ),
    "API": f"page,clicks\n{A},1234.0\n{B},0.0\n",
}


@pytest.mark.parametrize("form", EXPORTS)
def test_every_form_of_an_export_gives_the_same_clicks(tmp_path, form):
    assert list(read_traffic(saved(tmp_path, EXPORTS[form]), SITE)) == [(A, 1234), (B, 0)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"URL,Status\n{A},200\n", "no column of clicks"),
        (f"URL,Clicks\n{A},1.2K\n", "line 2"),
        ("Top queries,Clicks\nmill,7\n", "holds no URLs"),
        (zipped(Queries="mill,7"), "no CSV file of URLs"),
        (gzip.compress(EXPORT.encode())[:-20], "cannot be read"),
        ("URL,Clicks\nhttps://other.example/a,7\n", "no page of the old site"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        compared([], [], traffic=[saved(tmp_path, content)])


def test_a_log_counts_the_pages_that_people_got(tmp_path):
    log = logged(
        r"GET /br\xC3\xBCcke?utm_source=x 200", "GET /b 301", "GET /c 404", "POST /d 200", "GET /e.css 200"
    )
    log += "a line that was cut\n" + logged(
        "GET /b 304", "GET /reset?token=s3cret 200", agent="Googlebot/2.1"
    )
    path = saved(tmp_path, gzip.compress(log.encode()))
    assert list(read_traffic(path, SITE))[:3] == [(A, 1), (B, None), (B, 0)]
    assert urls_to_archive(path, SITE) == [A, B]


def test_urls_that_only_visitors_know_are_added(tmp_path):
    old = [entry("/", Kind.LIST), *stories("/o", 2), entry("/?p=1", Kind.REDIRECT, parent="/o1")]
    paths = [
        "/o0",
        "/o0?from_app=1",
        "/o0/amp/",
        "/o1/",
        "/?p=1",
        "/?p=99",
        "/?s=mill",
        "/flyer?token=s3cret",
        "/n1",
    ]
    log = saved(tmp_path, logged(*(f"GET {path} 200" for path in paths), "GET /probe 301"))
    result = compared(old, [entry("/", Kind.LIST), *stories("/n", 2)], traffic=[log])
    assert result.redirects == {"/o0": "/n0", "/o0/amp/": "/n0", "/o1": "/n1", "/o1/": "/n1", "/?p=1": "/n1"}
    assert result.findings == [("/?p=99", "unlinked"), ("/flyer", "unlinked")]
    assert (result.clicks["/o0"], sum(result.clicks.values())) == (2, len(paths))
