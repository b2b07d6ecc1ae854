import json
import subprocess
from http.client import HTTPConnection

import pytest

from newsmap.redirects import maps
from newsmap_pipelines.urls import normalize, path_and_query
from tests.archive.paper import archive, table
from tests.redirects.servers import running
from tests.support.process import newsmap
from tests.support.wordpress import wordpress

pytestmark = pytest.mark.system

SITE = "https://news.example"
AWKWARD = {
    "/2019/mill.html": "/mill/",
    "/stadt/brücke": "/stadt/neue-brücke",
    "/stadt/br%FCcke": "/latin-1",
    "/story.php?id=7&sec=3": "/seven",
    "/story.php?id=77&q=a%20b": "/?p=77&t=a%20b",
    "/Upper-Case": "/upper-case",
    "/Twin": "/one",
    "/twin": "/other",
    "/gains-query": "/gains-query?id=1",
    "/a b+c(1)*[2]": "/regex",
    '/"; return 200 owned; #'.replace("#", "%23"): "/quotes;'",
    "/back\\slash%0Aline{}": "/control",
    "/costs-$uri-%25{HTTP_HOST}": "/costs-$5-$uri-$1-%20-%251",
    "/double//slash": "/single",
    "/" + "long-" * 380: "/short",
}


def location(server, path):
    connection = HTTPConnection(server.removeprefix("http://"))
    connection.request("GET", path)
    response = connection.getresponse()
    connection.close()
    return response.getheader("Location") if response.status == 301 else None


@pytest.mark.parametrize("kind", ["nginx", "apache"])
def test_the_server_redirects_each_old_address_exactly_and_no_other(kind, tmp_path):
    moves = [(normalize(SITE + old), normalize(SITE + new)) for old, new in AWKWARD.items()]
    (tmp_path / "map.conf").write_text("\n".join(getattr(maps, kind)(moves)) + "\n")
    with running(kind, tmp_path / "map.conf") as server:
        assert [(old, location(server, path_and_query(old))) for old, _ in moves] == moves
        assert location(server, "/2019/mill.html?utm_source=mail") == f"{SITE}/mill/"
        others = ["/2019/millxhtml", "/story.php?id=8", *(path_and_query(new) for _, new in moves)]
        assert [path for path in others if location(server, path)] == []


def test_wordpress_changes_its_permalinks_and_loses_nothing(shared, tmp_path):
    def posts(site):
        return {post["url"]: post["title"] for post in site.truth() if post["listed"]}

    def inventory(state):
        return {row["url"]: row["headline"] for row in table(tmp_path / state / "inventory.csv")}

    with wordpress(shared) as site:
        archive(tmp_path, site.url, "--state", "old", timeout=600)
        before = posts(site)
        assert inventory("old") == before

        change = """UPDATE wp.wp_options SET option_value = '/%category%/%post_id%'
            WHERE option_name = 'permalink_structure'"""
        subprocess.run(
            ["mariadb", "--no-defaults", "-S", site.folder / "db.sock", "-uroot", "-e", change], check=True
        )
        subprocess.run(["php", site.folder / "lab.php", "theme", "twentytwentythree"], check=True)
        archive(tmp_path, site.url, "--state", "new", timeout=600)
        assert inventory("new") == posts(site)

        for kind in ("nginx", "apache"):
            options = ("--format", kind, "--output", "map.conf", "--json")
            result = json.loads(newsmap("redirects", "old", "new", *options, cwd=tmp_path).stdout)
            pairs = [(each["old_url"], each["new_url"]) for each in result["redirects"]]
            assert sorted(pairs) == sorted(zip(before, posts(site), strict=True))
            assert result["findings"] == []
            with running(kind, tmp_path / "map.conf") as server:
                verified = newsmap("redirects", "old", "new", "--verify", "--at", server, cwd=tmp_path)
            assert verified.returncode == 0, verified.stdout
