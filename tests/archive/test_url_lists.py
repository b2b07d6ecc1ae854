import pytest

from newsmap.discovery.sources.url_list import read_urls
from newsmap_pipelines.errors import UsageError

SITE = "https://news.example/"
A, B = f"{SITE}stadt/br%C3%BCcke", f"{SITE}7,114,mill.html"


def read(tmp_path, content):
    path = tmp_path / "urls.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_urls(path, SITE)


SAVED = {
    "plain": f"{A}\n{B}\n",
    "windows": f"\ufeff{A}\r\n\r\n  {B}  \r\n",
    "old mac": f"{A}\r{B}\r",
    "paths": "/stadt/brücke\n7,114,mill.html\n",
    "no scheme": "news.example/stadt/brücke\nNEWS.example/7,114,mill.html",
    "title, comment, footer": f"Our pages, 31/12/2029\n{A}\n# moved\n{B}\nTotal: 2\n",
    "repeats and tracking": f"{A}\n{B}\n{A}?utm_source=x#top\n",
    "one column": f'URL\n{A}\n"{B}"\n',
    "crawler": f'"Internal - All"\n"Address","Type","Canonical"\n"{A}","text/html","{B}"\n"{B}","",""\n',
    "semicolons": f"sep=;\nTitel;url\nBrücke, neu;{A}\n;\nMühle;{B}\n",
    "site above the header": f'Site,{SITE}\n\nStatus,URL\n200,{A}\n200,"{B}"\n',
    "unknown heading": f'Top pages,Clicks\n{A},3\n"{B}",1\n',
    "no header": f"{A}\t200\n{B}\t200\n",
    "excel unicode": f"Address\tTitle\r\n{A}\tBrücke\r\n{B}\tMill\r\n".encode("utf-16"),
    "ansi titles": f"Address;Title\n{A};Brücke\n{B};Mühle\n".encode("cp1252"),
    "cell of two lines": f'Title,URL\n"One\ntwo",{A}\nMill,"{B}"\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_to_save_a_list_gives_the_same_urls(tmp_path, form):
    assert read(tmp_path, SAVED[form]) == [A, B]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no URLs"),
        (f"Source,Destination\n{A},{A}\n", "which column"),
        (f"{A},200\n{A}/2,404\n", "part of it or start a column"),
        (f"{A}\nhtp://news.example/x\n", "line 2"),
        (f"{A}\nmill reopens\n{B}\n", "line 2"),
        (f"{SITE}brücke".encode("cp1252"), "UTF-8"),
        (b"PK\x03\x04\x00\x00xl/workbook.xml", "save it as CSV"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)


def test_a_missing_file_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="cannot be read"):
        read_urls(tmp_path / "none.txt", SITE)
