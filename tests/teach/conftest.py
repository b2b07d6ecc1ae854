import pytest

from tests.teach.paper import Webmaster, paper


@pytest.fixture
def webmaster(serve, tmp_path):
    return lambda *kinds: Webmaster(serve(paper(*kinds)), tmp_path)
