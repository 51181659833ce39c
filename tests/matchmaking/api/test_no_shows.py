from django.utils import timezone

from matchmaking.conduct.restrictions import follow_strikes, grant_amnesty
from matchmaking.conduct.strikes import conduct_in
from matchmaking.models import NoShow
from tests.admin_actions import list_url
from tests.matchmaking.api.studio import results
from tests.matchmaking.helpers import STAFF, later, merge, player
from tests.matchmaking.test_admin import run


def strikes(studio, who="a"):
    return conduct_in(studio.format.game_id, player(who).pk, timezone.now()).strikes


def miss(studio, id, who="a", **more):
    studio.open(f"{who}b", id=id, **more)
    studio.call("post", f"open-matches/{id}/cancel", no_shows=[who])


def test_the_no_show_gets_the_strike_and_the_others_keep_their_wait(studio, clock):
    studio.join("a", party=["b"])
    clock.shift(9)
    id = studio.queue_match("cd")["id"]
    clock.shift(30)
    for _ in range(2):
        tickets = studio.call("post", f"open-matches/{id}/cancel", no_shows=["a"])["tickets"]
        assert {t["player"]: t["waited_seconds"] for t in tickets} == {"b": 9, "c": 0, "d": 0}
    assert [strikes(studio, who) for who in "ab"] == [1, 0]
    records = studio.call("get", f"{studio.game}/player-exports/a")["records"]
    assert [row["match"] for row in records["no_shows"]] == [id]


def test_a_released_player_is_not_put_back(studio):
    id = studio.queue_match()["id"]
    studio.call("delete", f"open-matches/{id}/seats/a")
    tickets = studio.call("post", f"open-matches/{id}/cancel", requeue=True)["tickets"]
    assert {ticket["player"] for ticket in tickets} == set("bcd")


def test_a_contradictory_cancellation_leaves_the_match_open(studio):
    studio.open()
    cancel = "post", "open-matches/m/cancel"
    assert studio.refused(*cancel, no_shows=["z"]) == ("not_in_roster", "no_shows")
    assert studio.refused(*cancel, no_shows=["a"], requeue=["a"])[1] == "requeue"
    assert studio.call("get", "matches/m")["status"] == "open"


def test_no_shows_add_up_with_abandonments_and_follow_a_merge(studio, clock):
    miss(studio, "casual", kind="casual")
    miss(studio, "first", who="z")
    clock.shift(60)
    studio.open()
    studio.call("post", "matches", id="m", participants=results(abandoned="a", loss="b", win="cd"))
    merge("z", "a")
    follow_strikes(timezone.now())
    assert studio.refused("post", "tickets", 403, player="a")[0] == "restricted_for_leaving"
    assert [data["strikes"] for _, _, data in studio.news("restriction.issued")] == [2]


def test_a_late_result_or_an_amnesty_takes_the_strike_back(studio):
    miss(studio, "m")
    miss(studio, "n")
    follow_strikes(timezone.now())
    assert len(studio.news("restriction.issued")) == 1
    studio.call("post", "matches", id="m", participants=results(win="ab", loss="cd"))
    assert strikes(studio) == 1
    period = {"starts_at": later(-1), "ends_at": later(1), "now": later()}
    grant_amnesty(game=studio.format.game, **period, **STAFF)
    assert strikes(studio) == 0


def test_staff_pardon_a_no_show(studio, admin_client):
    miss(studio, "m")
    fixture = NoShow.objects.get()
    run(admin_client, "noshow", "pardon_some", fixture, whom=f"{fixture.pk}:0")
    assert "a (pardoned)" in admin_client.get(list_url(NoShow)).text
    assert strikes(studio) == 0
    records = studio.call("get", f"{studio.game}/player-exports/a")["records"]
    assert [row["match"] for row in records["pardons"]] == ["m"]
