"""Choosing a story's first date among those that it has claimed."""

from hypothesis import given
from hypothesis import strategies as st

from newsmap.history.first_date import Claim, claims_json, first_date, stored_claims
from tests.support.pages import NOW, ago


@given(st.lists(st.integers(0, 40 * 60).map(lambda minutes: ago(minutes=minutes)), min_size=1, max_size=20))
def test_a_first_date_is_a_claimed_one_and_never_later_than_the_first(times):
    claims = stored_claims(claims_json([Claim(when, NOW) for when in times]))
    assert first_date(claims, NOW, None) in times
    assert first_date(claims, NOW, None) <= times[0]
