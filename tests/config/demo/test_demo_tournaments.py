from config.demo import history
from config.demo.cast import FORMATS, SAMPLE_PLAYER
from matchmaking.tournaments.models import Tournament
from matchmaking.tournaments.reading import appointments_of
from ratings.players.identities import get_player


def test_one_tournament_is_over_and_the_visitor_has_a_match_in_the_other(db, monkeypatch):
    rapid = [one._replace(matches_a_day=0.1) for one in FORMATS if one.slug == "rapid"]
    monkeypatch.setattr(history, "FORMATS", rapid)
    for _ in range(2):
        history.ensure_demo_history(say=print)
    statuses = dict(Tournament.objects.values_list("slug", "status"))
    assert statuses == {"club-cup": "finished", "open": "running"}
    assert [one.round for one in appointments_of(get_player(SAMPLE_PLAYER.id).pk)] == [3]
