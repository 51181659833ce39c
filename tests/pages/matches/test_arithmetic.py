from math import log

from pages.matches.arithmetic import printed_factors
from ratings.matches.reading import describe_match
from tests.factories import make_format, play
from tests.pages.helpers import BLITZ


def test_the_factors_of_k_get_more_decimals_where_two_would_mislead():
    q = log(10) / 400
    # With g = 0.9, K turns from 52 to 53 at a deviation of 100.6654.
    assert printed_factors(52, q, 0.9, 100.66512) == ("0.900000", "100.665")
    assert printed_factors(53, q, 0.9, 100.6712) == ("0.900000", "100.67")


def test_the_printed_k_follows_from_the_printed_figures_at_a_rounding_edge(client, db):
    format = make_format(preset="club", start_deviation=141.6)
    match = describe_match(format, play(format, id="m"))
    [(_, [one, _])] = client.get(f"{BLITZ}matches/m/").context["sums"]
    step = float(one.printed_g) * log(10) / 400
    assert round(step * match["participants"][0]["deviation"] ** 2) != one.k
    assert round(step * float(one.printed_deviation) ** 2) == one.k
