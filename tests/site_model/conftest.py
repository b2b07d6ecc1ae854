import pytest


@pytest.fixture
def crawl(serve, cron):
    def crawl(pages):
        crawl.server = serve(pages)
        assert cron.crawl(crawl.server).exit_status == 0
        return cron.entries

    return crawl
