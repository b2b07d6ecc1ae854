import pytest

from tests.publish.services import Webhook
from tests.status.sites import Site
from tests.watch.paper import Paper


@pytest.fixture
def site(tmp_path):
    with Paper() as paper, Webhook() as hook:
        site = Site(tmp_path / "post", paper, hook)
        assert site("crawl").returncode == 0
        yield site
