"""Substitutes, parts, parties and stats, from a report to an export and back."""

import pytest
from django.utils import timezone

from ratings.corrections.anonymising import anonymise_player
from ratings.matches.reading import describe_match
from ratings.matches.schema import MatchReport
from ratings.models import AuditEntry, Match, Participant
from ratings.players.identities import get_player
from tests.commands import run
from tests.factories import make_format, ratings_of

FORMAT = "/api/v1/games/chess/formats/open"
RULES = {"team_size": [1, 3], "size_advantage": 120, "leaver_relief": 0.5}
FIELDS = ("substitute", "part", "party", "stats")


def match(**changes):
    """A 2v2 in which Eve took Bob's seat. `changes` are by player."""
    players = {
        "ann": {"team": "red", "result": "loss", "stats": {"goals": 2, "aim": 0.5}},
        "bob": {"team": "red", "result": "abandoned", "party": "bob and co"},
        "eve": {"team": "red", "result": "loss", "substitute": True, "part": 0.4},
        "cat": {"team": "blue", "result": "win"},
        "dan": {"team": "blue", "result": "win"},
    }
    seats = [{"player": p, **said, **changes.get(p, {})} for p, said in players.items()]
    return {"id": "m", "participants": seats}


@pytest.fixture
def ladder(db):
    return make_format("chess/open", **RULES)


@pytest.fixture
def post(server, ladder):
    return lambda body: server.post(f"{FORMAT}/matches", body, "application/json")


def figures(view, *names):
    return [tuple(map(one.get, names)) for one in view["participants"][:3]]


def test_a_roster_is_stored_rated_and_returned(post):
    assert figures(post(match()).json(), *FIELDS, "k", "change") == [
        (False, 1, None, {"aim": 0.5, "goals": 2}, 20, -10),
        (False, 1, "bob and co", None, 40, -20),
        (True, 0.4, None, None, 8, -4),
    ]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"ann": {"stats": {"aim": 0.5, "goals": 2.0}, "part": 1}, "cat": {"stats": {}}}, 200),
        ({"ann": {"stats": {"goals": 3, "aim": 0.5}}}, 409),
        ({"ann": {"party": "bob and co"}}, 409),
        ({"eve": {"part": 0.5}}, 409),
        ({"eve": {"substitute": False}}, 409),
    ],
)
def test_a_repeat_must_give_the_same_roster(post, changes, status):
    post(match())
    assert post(match(**changes)).status_code == status


def test_a_report_without_these_fields_has_the_fingerprint_that_earlier_releases_stored():
    seats = [{"player": "a", "result": "win", "team": "red", "score": 2}]
    seats += [{"player": "b", "result": "loss", "part": 1, "substitute": False}]
    assert MatchReport(id="m", participants=seats).checked().fingerprint() == 9040729492935435521


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"eve": {"team": "green"}}, "participants[2].substitute"),
        ({"bob": {"result": "loss"}}, "participants[2].part"),
        ({"eve": {"part": 0}}, "participants[2].part"),
        ({"eve": {"part": 40}}, "participants[2].part"),
        ({"ann": {"party": " "}}, "participants[0].party"),
        ({"ann": {"stats": {"goals": "many"}}}, "participants[0].stats.goals"),
        ({"ann": {"stats": {"goals": 10**30}}}, "participants[0].stats.goals"),
        ({"ann": {"stats": {f"s{n}": n for n in range(33)}}}, "participants[0].stats"),
    ],
)
def test_a_contradictory_roster_is_refused_by_its_field(post, changes, field):
    answer = post(match(**changes))
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (422, field)
    assert not Match.objects.exists()


def test_a_fix_changes_a_roster_unless_it_would_contradict_itself(post, server, ladder):
    def fix(**changes):
        body = changes | {"match": "m", "reason": "Why"}
        return server.post(f"{FORMAT}/corrections/fix", body, "application/json")

    post(match())
    refused = fix(results={"bob": "loss"})
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (422, "parts")
    fix(parts={"eve": None}, parties={"ann": "bob and co"}, stats={"ann": {"goals": 1}})
    assert figures(describe_match(ladder, "m"), "part", "stats", "change") == [
        (1, {"goals": 1}, -20),
        (1, None, -20),
        (1, None, -10),
    ]
    assert "bob and co" not in str(list(AuditEntry.objects.values()))
    options = ["--substitute", "eve=no", "--stats", "ann=", 'eve={"saves": 3}', "--reason", "Why"]
    run("fix_match", "chess/open", "--match", "m", *options)
    assert figures(describe_match(ladder, "m"), "substitute", "stats")[::2] == [
        (False, None),
        (False, {"saves": 3}),
    ]
    run("verify_ratings", "chess/open")


@pytest.mark.parametrize("options", [[], ["--csv"]])
def test_an_export_is_imported_whole(post, ladder, tmp_path, options):
    post(match())
    copy, file = make_format("chess/copy", **RULES), tmp_path / "log"
    file.write_text(run("export_matches", "chess/open", *options))
    for path in "chess/copy", "chess/open":
        run("import_matches", path, file)
    assert describe_match(copy, "m") == describe_match(ladder, "m")
    assert (ratings_of(copy), Match.objects.count()) == (ratings_of(ladder), 2)


def test_erasure_takes_a_name_out_of_a_party_and_keeps_the_party_together(post):
    post(match(ann={"party": "bob and co"}))
    anonymise_player(player=get_player("bob"), actor="kim", reason="Asked", now=timezone.now())
    parties = Participant.objects.order_by("seat").values_list("party", flat=True)
    assert list(parties[:3]) == ["Anonymous 1", "Anonymous 1", None]
    run("verify_ratings", "chess/open")
