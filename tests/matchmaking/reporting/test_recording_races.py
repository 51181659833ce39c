from functools import partial

import pytest

from matchmaking.reporting.recording import PlayedMatch, record_match
from matchmaking.reporting.repeats import PerhapsRecorded
from ratings.models.fixtures import Fixture
from tests.concurrency import all_at_once
from tests.factories import PlayerFactory, UserFactory, make_format
from tests.matchmaking.helpers import NOW


@pytest.mark.django_db(transaction=True)
def test_two_players_who_each_send_one_game_twice_at_once_record_it_once():
    format = make_format(preset="club")
    ann, bob = (PlayerFactory(user=UserFactory()) for _ in range(2))
    played = PlayedMatch([[ann], [bob]], [1, 2])

    def send(player):
        try:
            return record_match(format=format, user=player.user, played=played, token="t", now=NOW)
        except PerhapsRecorded:
            return "asked"

    answers = all_at_once(*[partial(send, player) for player in (ann, bob)] * 2)
    assert sorted(answers) == ["asked"] * 2 + [Fixture.objects.get().external_id] * 2
