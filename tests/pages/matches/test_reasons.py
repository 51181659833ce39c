"""People read why a match was excluded in words. Only the API and exports give the codes."""

import pytest

from ratings.admin.match_display import outcome_in_words
from ratings.engine.eligibility import Reason, reason_names
from ratings.matches.reading import describe_match
from ratings.messages.words import why_excluded
from tests.factories import play
from tests.pages.helpers import BLITZ, text


@pytest.mark.parametrize("name", reason_names(sum(Reason)))
def test_every_reason_has_words(name):
    assert why_excluded([name]) != name
    assert "_" not in why_excluded([name])


@pytest.mark.django_db
def test_pages_and_admin_give_the_same_words(admin_client, blitz):
    play(blitz, "ann", "ann", kind="casual", id="m")
    why = "a player took part twice, a casual match"
    for url in "/", f"{BLITZ}last/?excluded=1", "/admin/ratings/match/":
        assert f"Excluded: {why}" in text(admin_client.get(url)), url
    assert outcome_in_words(describe_match(blitz, "m")) == f"it does not count ({why})"
