from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from matchmaking.tournaments.models import System
from ratings.models import Player
from tests.factories import make_format, play
from tests.matchmaking.tournaments.helpers import (
    awaited,
    beats,
    favourites_win,
    key,
    make_tournament,
    names,
    organiser,
    pair,
    row_of,
    rule,
    started,
)
from tests.pages.club.helpers import configure, share
from tests.pages.helpers import BLITZ, links, rows, signed_in_as, text

pytestmark = pytest.mark.django_db

OPEN = f"{BLITZ}tournaments/open/"
VIEWS = ["pairings", "bracket", "standings", "crosstable", "entrants"]


def addresses(tournament):
    base = tournament.get_absolute_url()
    within = [f"?view={view}" for view in VIEWS] + ["organise/", "settings/"]
    within += [f"entrants/{tournament.entrants.order_by('pk').first().pk}/"]
    within += [f"tables/{one.pk}/" for one in tournament.pairings.exclude(table=None)[:1]]
    screen = f"{BLITZ}screen/?tournament={tournament.slug}"
    return [f"{BLITZ}tournaments/", screen, *(base + path for path in within)]


@pytest.mark.parametrize("system", System.values)
def test_every_page_shows_at_every_stage_and_names_stay_text(client, blitz, system):
    tournament = make_tournament(blitz, system, size=3, rounds=2, name="<script>x")
    Player.objects.filter(external_id="p1").update(name="<script>x")
    client.force_login(organiser())

    def look():
        for url in addresses(tournament):
            response = client.get(url)
            assert "<script>x" in text(response), url
            assert "<script>x" not in response.text, url

    look()
    pair(tournament)
    look()
    while tournament.status != "finished":
        if games := awaited(tournament):
            rule(tournament, names(games[0]), "first")
        else:
            pair(tournament)
        tournament.refresh_from_db()
    look()
    assert "Winner" in text(client.get(OPEN))


@pytest.fixture
def swiss(blitz):
    """After two rounds, p1 has 2 points, p4 1.5, p3 and p5 1 each, and p2 0.5."""
    tournament = started(blitz, size=5, rounds=2)
    beats(tournament, "p1", "p3")
    beats(tournament, "p2", "p4", "draw")
    pair(tournament)
    beats(tournament, "p1", "p2")
    rule(tournament, "p5 p4", "second_by_forfeit")
    return tournament


def test_the_crosstable_has_points_and_opponents_with_unplayed_points_in_brackets(client, swiss):
    shown = rows(client.get(f"{OPEN}?view=crosstable"), "crosstable")
    assert shown[1].startswith("2 p4 1.5 0.5 5 (1) ")
    assert shown[-1] == "5 p2 0.5 0.5 2 0 1"


def test_a_round_robin_s_crosstable_has_a_column_for_each_opponent(client, blitz):
    tournament = started(blitz, "round_robin")
    favourites_win(tournament)
    page = client.get(f"{OPEN}?view=crosstable")
    assert page.text.count('class="self"') == 4
    assert 'title="p4: Win">1<' in page.text


def test_the_standings_explain_each_tie_break_and_an_entrant_s_page_works_it(client, swiss):
    page = client.get(OPEN)
    # The winner met p3, who has a point, and p2, who has half of one.
    assert rows(page, "placings")[0] == "1 p1 2 1 1.5 1.5"
    for name in "Buchholz cut 1 (BH-1)", "Buchholz (BH)", "Sonneborn-Berger (SB)":
        assert name in text(page)
    assert rows(client.get(links(page)["p1"]), "placings") == [
        "1 p3 Win 1 1 1",
        "2 p2 Win 0.5 left out 0.5 0.5",
    ]


def test_profiles_list_finishes_and_matches_link_to_their_round(client, blitz, swiss):
    for url in "/players/p1/", f"{BLITZ}players/p1/":
        assert "The Open 1st of 5" in text(client.get(url))
    match = client.get(f"{BLITZ}matches/{row_of(swiss, 'p1 p3').match}/")
    assert links(match)["The Open · Round 1, table 1"] == f"{OPEN}?view=pairings&round=1"
    assert "The Open" not in text(client.get(f"{BLITZ}matches/{play(blitz)}/"))


def test_a_hidden_player_has_no_rank_and_no_finish(client, swiss):
    Player.objects.filter(external_id="p1").update(hidden=True)
    for view in "standings", "entrants":
        assert "p1" not in text(client.get(f"{OPEN}?view={view}"))
    assert "The Open" not in text(client.get("/players/p1/"))
    assert "1st" not in text(client.get(f"{OPEN}entrants/{key(swiss, 'p1')}/"))


def test_a_large_bracket_is_in_sections_that_together_name_everyone(client, blitz):
    started(blitz, "double_knockout", 33)
    sections = [text(client.get(f"{OPEN}?view=bracket&section={n}")).split() for n in (1, 2)]
    for n in range(1, 34):
        assert sum(any(word.endswith(f"p{n}") for word in shown) for shown in sections) == 1


def test_the_screen_shows_what_is_under_way_and_otherwise_the_table(client, blitz):
    screen = f"{BLITZ}screen/?tournament=current"
    night = started(blitz, "social", 17)
    assert "The Open" in text(client.get(screen))
    turns = [client.get(f"{screen}&turn={n}").context["standings"] for n in range(3)]
    assert list(map(len, turns)) == [15, 2, 15]
    night.started_at = timezone.now() - timedelta(days=1)
    night.save()
    assert "Latest games" in text(client.get(screen))


def test_a_private_site_shows_a_tournament_only_to_members_and_its_own_screen(client, blitz, swiss):
    configure(visibility="members")
    for url in [*addresses(swiss), f"{BLITZ}lineups/"]:
        response = client.get(url)
        assert response.status_code in (302, 403), url
        assert "The Open" not in response.text
    screen = f"{BLITZ}screen/?tournament=open&link="
    assert client.get(screen + share(make_format("go/nine"), "screen").token).status_code == 403
    assert client.get(screen + share(blitz, "embed").token).status_code == 403
    assert "The Open" in text(client.get(screen + share(blitz, "screen").token))
    assert "The Open" in text(signed_in_as("p1").get(OPEN))


def test_nonsense_in_an_address_is_never_an_error(client, blitz):
    client.force_login(organiser())
    urls = addresses(started(blitz)) + addresses(started(blitz, "knockout", id="cup"))
    for url in urls:
        for nonsense in "9" * 30, "%00":
            fields = ["page", "q", "round", "section", "turn", "find", "stuck"]
            query = "&".join(f"{name}={nonsense}" for name in fields)
            assert client.get(url + ("&" if "?" in url else "?") + query).status_code == 200, url
    for path in "screen/?tournament=%00", "tournaments/no/", f"tournaments/open/tables/{10**30}/":
        assert client.get(BLITZ + path).status_code == 404


@pytest.mark.parametrize("system", ["swiss", "knockout", "social"])
def test_no_page_makes_more_queries_for_more_entrants(client, blitz, system):
    def counts(size):
        tournament = started(blitz, system, size, id=f"of-{size}")
        rule(tournament, names(awaited(tournament)[0]), "first")
        found = []
        for url in addresses(tournament):
            with CaptureQueriesContext(connection) as queries:
                client.get(url)
            found.append(len(queries))
        return found

    client.force_login(organiser())
    client.get(BLITZ)
    assert counts(4) == counts(16)


def test_a_format_of_three_sides_has_no_tab_for_tournaments(client):
    make_format(preset="club", sides=[3, 4])
    assert not {"Tournaments", "Club night"} & set(links(client.get(BLITZ)))
