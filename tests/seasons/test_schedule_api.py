from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.models import AuditEntry, Event
from seasons.models import Season
from tests.factories import make_format, play
from tests.ratings.api.helpers import F, G, fault, holding

SEASONS = f"{G}/seasons"


def days(count):
    return (timezone.now() + timedelta(days=count)).isoformat()


@pytest.fixture
def send(blitz, clock):
    server = holding(blitz.game, ["seasons"])
    return lambda method, path="", **body: getattr(server, method)(
        SEASONS + path, body, "application/json"
    )


@pytest.fixture
def spring(send):
    return {"slug": "spring", "starts_at": days(-10), "ends_at": days(10)}


def test_a_new_season_rates_its_history_and_a_retry_changes_nothing(blitz, send, spring, client):
    play(blitz, at=timezone.now() - timedelta(days=1))
    first, again = send("post", **spring), send("post", **spring)
    assert (first.status_code, again.status_code) == (201, 200)
    assert [first.json()] == [again.json()] == client.get(SEASONS).json()["items"]
    assert client.get(f"{F}/standings?season=spring").json()["items"][0]["rating"] == 1020
    assert AuditEntry.objects.filter(action="create season").count() == 1


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"name": "Other"}, (409, "slug")),
        ({"slug": "overlapping"}, (409, "starts_at")),
        ({"slug": "no good"}, (422, "slug")),
        ({"slug": "backwards", "ends_at": "2000-01-01"}, (422, "ends_at")),
    ],
)
def test_a_season_that_cannot_stand_names_its_field(send, spring, changes, expected):
    send("post", **spring)
    assert fault(send("post", **spring | changes)) == expected
    assert Season.objects.count() == 1


def test_an_edit_changes_only_what_it_names(blitz, send, spring, client):
    play(blitz, at=timezone.now() - timedelta(days=5))
    send("post", repeat_months=1, **spring)
    edited = send("patch", "/spring", starts_at=days(-2)).json()
    assert (edited["name"], edited["repeat_months"]) == ("Spring", 1)
    assert client.get(f"{F}/standings?season=spring").json()["count"] == 0
    assert send("patch", "/spring", repeat_months=None).json()["repeat_months"] is None
    assert send("patch", "/autumn", name="Autumn").status_code == 404


def test_closing_takes_one_snapshot_and_fixes_the_dates(blitz, send, spring, client):
    play(blitz, at=timezone.now() - timedelta(days=1))
    send("post", **spring)
    closed, again = send("post", "/spring/close"), send("post", "/spring/close")
    assert (closed.status_code, again.json()) == (200, closed.json())
    assert closed.json()["closed_at"] == closed.json()["ends_at"]
    assert client.get(f"{F}/standings?season=spring").json()["revision"] == 1
    assert Event.objects.filter(type="season.closed").count() == 1
    assert fault(send("patch", "/spring", ends_at=days(30))) == (409, "ends_at")


def test_a_season_that_has_not_begun_stays_open(send):
    send("post", slug="later", starts_at=days(1), ends_at=days(2))
    assert "Later has not begun" in send("post", "/later/close").json()["detail"]


def test_a_key_schedules_only_its_own_game(send, spring):
    other = holding(make_format("go/nine").game, ["seasons"])
    assert other.post(SEASONS, spring, "application/json").status_code == 403
