"""Responses are stored together only while little is at stake."""

import pytest

from newsmap.archive import batch as batches
from newsmap.archive.batch import Batch
from newsmap.fetch.requests import from_response
from tests.support.pages import NOW


def batch_of(*responses):
    batch = Batch()
    batch.results += [
        from_response("https://news.example/", NOW, status, {}, body) for status, body in responses
    ]
    return batch


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    seconds = [0]
    monkeypatch.setattr(batches, "monotonic", lambda: seconds[0])
    return seconds


@pytest.mark.parametrize(
    "more", [[(200, b"<p>")] * 20, [(200, bytes(5 * 2**20))], [(403, b"")]], ids=["many", "large", "refused"]
)
def test_what_ends_a_batch(more):
    assert not batch_of((200, b"<p>")).is_full
    assert batch_of((200, b"<p>"), *more).is_full


def test_each_response_of_a_slow_server_is_stored_at_once(clock):
    batch = batch_of((200, b"<p>"))
    clock[0] += 1
    assert batch.is_full
