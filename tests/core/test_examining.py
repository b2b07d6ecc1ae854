import pytest

from newsmap.discovery.responses import read_evidence
from newsmap.extract import ReadingSettings, Unreadable
from newsmap.fetch.requests import FetchResult
from newsmap_pipelines.reasons import Reason
from tests.support.pages import NOW, story


def test_a_page_that_trips_a_rule_is_a_failed_page_and_no_failed_run(monkeypatch):
    answer = FetchResult(url="https://news.example/a/1", at=NOW, status=200, body=story().encode())
    monkeypatch.setattr("newsmap.discovery.responses.gather", lambda *_: [][0])
    with pytest.raises(Unreadable) as refusal:
        read_evidence(answer, ReadingSettings())
    assert refusal.value.reason is Reason.FAILED
    assert "IndexError" in refusal.value.detail
