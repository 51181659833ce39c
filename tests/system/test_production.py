from tests.factories import match_json
from tests.system.processes import wait_for
from tests.system.site import game_server

BLITZ = "/api/v1/games/chess/formats/blitz"


def test_a_worker_rates_a_result_that_no_request_rated(production):
    server = game_server(production.create_ladder())
    production.start()
    production.python(f"""
from django.utils import timezone
from ratings.formats import get_format
from ratings.matches.reports import MatchReport
from ratings.matches.storing import store_results
report = MatchReport.model_validate({match_json(id="waiting")})
store_results(format=get_format("chess", "blitz"), reports=[report], now=timezone.now())
""")
    wait_for(lambda: server.get(f"{production.url}{BLITZ}/matches/waiting").json()["counted"])
    assert production.query("SELECT rating FROM ratings_standing ORDER BY 1") == [(980,), (1020,)]
