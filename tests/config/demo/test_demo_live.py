import pytest

from config.demo.cast import FORMATS, HUMANS, SAMPLE_PLAYER
from config.demo.live import play_on
from matchmaking.reporting.reports import report_own_match
from matchmaking.tasks import pair_queues
from ratings.models import Participant, Verdict
from tests.factories import make_format, play, ratings_of
from tests.matchmaking.helpers import NOW, configure, fresh, join, later, player

DEMO = FORMATS[0]


@pytest.fixture
def ladder(db):
    return make_format(f"{DEMO.game}/{DEMO.slug}", DEMO.preset, run_by="members")


def run(start, stop):
    for seconds in range(start, stop, 2):
        play_on(later(seconds))
        pair_queues(later(seconds))


def test_simulated_players_queue_and_finish_rated_matches_without_the_sample_player(ladder):
    run(0, 120)
    assert Verdict.objects.filter(match__started_at__isnull=False, reasons=0).exists()
    assert not Participant.objects.filter(player__external_id=SAMPLE_PLAYER.id).exists()


def test_a_visitor_gets_an_opponent_who_confirms_their_report(ladder):
    play(ladder, HUMANS[1].id, HUMANS[2].id, at=NOW)
    ticket = join(ladder, SAMPLE_PLAYER.id)
    run(0, 8)
    ladder.refresh_from_db()
    about = {"format": ladder, "match_id": fresh(ticket).fixture.external_id, "now": later(8)}
    report_own_match(player=player(SAMPLE_PLAYER.id), outcome="won", **about)
    run(10, 12)
    assert ratings_of(ladder)[SAMPLE_PLAYER.id] > 1000


@pytest.mark.parametrize("shape", [{"team_size": 2}, {"sides": [3, 4]}])
def test_simulated_players_fill_any_shape_and_answer_a_ready_check(db, shape):
    configure(make_format(f"{DEMO.game}/{DEMO.slug}", DEMO.preset, **shape), ready_seconds=20)
    run(0, 100)
    assert Verdict.objects.filter(match__participants__seat=3, reasons=0).exists()
