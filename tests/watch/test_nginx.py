"""The nginx rules in the hosting page, run as they are printed."""

import re
from pathlib import Path

import pytest

from newsmap_pipelines.publish.targets import open_target
from newsmap_pipelines.publish.upload import publish
from newsmap_pipelines.sitemap.news_set import NEWS_SITEMAP, news_files
from tests.publish.programs import free_ports, program, running
from tests.publish.sets import empty_meta, listed, stories
from tests.watch.test_server import get, served, site

pytestmark = pytest.mark.system
PAGE = Path(__file__).parents[2] / "docs/hosting.md"
CONFIG = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    include /etc/nginx/mime.types;
    server {{ listen 127.0.0.1:{port}; {rule} location / {{ return 200 "the CMS"; }} }}
}}"""


@pytest.mark.parametrize("number", range(3))
def test_a_rule_passes_the_sitemaps_and_nothing_else(tmp_path, number):
    rule = re.findall(r"```nginx\n(.*?)```", PAGE.read_text(), re.S)[number]
    watched = site(out := tmp_path / "out")
    publish(open_target(str(out)), stories(1100), family=news_files(NEWS_SITEMAP), meta=empty_meta())
    [port] = free_ports(1)
    public = f"http://127.0.0.1:{port}"
    with served(watched) as address:
        rule = rule.replace("http://127.0.0.1:8080", address).replace("/srv/newsmap/sitemaps", str(out))
        (tmp_path / "nginx.conf").write_text(CONFIG.format(port=port, rule=rule))
        command = [program("nginx"), "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"]
        with running(command, port=port, folder=tmp_path):
            assert len(listed(lambda name: get(f"{public}/{name}").body)) == 1100
            index = get(url := f"{public}/news-sitemap.xml")
            assert index.headers["Content-Type"].endswith("/xml")
            assert get(url, If_None_Match=index.headers["ETag"]).status == 304
            for path in "sitemap.xml", "metrics", "news-sitemap-explained":
                assert get(f"{public}/{path}").body == b"the CMS"
