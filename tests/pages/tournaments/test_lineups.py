"""Fair teams for anyone, with no club night."""

from tests.factories import make_format, play
from tests.matchmaking.tournaments.helpers import person
from tests.pages.helpers import BLITZ, links, signed_in_as, text

LINEUPS = f"{BLITZ}lineups/"


def lined_up(client, names):
    return client.get(LINEUPS, {"player": [person(name).external_id for name in names]})


def test_a_visitor_gets_matches_of_neighbours_and_the_last_named_waits(client, blitz):
    play(blitz, "a", "b"), play(blitz, "c", "d")
    shown = lined_up(client, "abcde")
    assert [
        {one["name"] for side in match["sides"] for one in side["players"]}
        for match in shown.context["matches"]
    ] == [{"a", "c"}, {"b", "d"}]
    assert "Sitting this round out: e." in text(shown)
    assert "1 player cannot make a match" in text(lined_up(client, "a"))


def test_a_free_for_all_has_line_ups_and_no_club_night(admin_client):
    make_format(preset="club", sides=[3, 4])
    assert links(admin_client.get(BLITZ))["Line-ups"] == LINEUPS
    assert "club night" not in text(admin_client.get(LINEUPS))
    assert text(lined_up(admin_client, "abc")).count("Expected place") == 3


def test_only_a_member_is_offered_those_who_have_not_played(client, blitz):
    person("ann"), person("bob")
    assert [id for id, *_ in signed_in_as("bob").get(LINEUPS).context["offered"]] == ["bob", "ann"]
    assert not client.get(LINEUPS).context["offered"]
