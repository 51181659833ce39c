import json
import random
from html import unescape

import pytest
from django.core.management import CommandError
from django.urls import reverse

from ratings.engine.eligibility import Conditions
from ratings.engine.moments import HOUR
from ratings.engine.presets import CLUB, TIERED
from ratings.engine.records import Played
from ratings.engine.sides import Seat
from ratings.formats.typed_rules import with_settings
from ratings.jobs.tasks import run_previews
from ratings.models import AuditEntry, Format
from ratings.tuning import formats
from ratings.tuning.proposal import tune
from ratings.tuning.search import best_fit
from ratings.tuning.trials import Sample, score
from tests.commands import run
from tests.factories import day, play, record, report


def duels(count, home_wins, seed=1):
    """Among equals, so that there is nothing to find but the advantage."""
    dice = random.Random(seed)
    for _ in range(count):
        yield *dice.sample(range(12), 2), "win" if dice.random() < home_wins else "loss"


def history(log):
    def conditions(result):
        other = "loss" if result == "win" else "win"
        return Conditions("ranked", False, (Seat(result, advantage=True), Seat(other)))

    return Sample(
        [Played(n, n * HOUR, None, (a, b), conditions(r)) for n, (a, b, r) in enumerate(log)], {}
    )


@pytest.fixture
def lopsided(blitz):
    reports = (
        report({"player": f"p{a}", "advantage": True}, f"p{b}", result, at=day(0, hours=n))
        for n, (a, b, result) in enumerate(duels(320, home_wins=0.85))
    )
    record(blitz, *reports, report(kind="practice"))
    return blitz


def tuned(*options):
    return json.loads(run("tune_format", "chess/blitz", "--json", *options))


def test_the_search_never_sees_the_last_part():
    first = list(duels(140, 0.8))
    found = [
        best_fit(history([*first, *duels(60, later)]), TIERED, lambda *_: None) for later in (0, 1)
    ]
    assert found[0] == found[1]
    assert found[0].advantage >= 150


def test_a_gain_that_luck_could_explain_is_not_proposed():
    coin_tosses = history(duels(200, 0.5))
    assert tune(coin_tosses, TIERED.replace(k_schedule=8)).verdict.startswith("No real gain")


def test_glicko_wins_where_players_come_back_changed():
    dice, log = random.Random(1), []
    for _ in range(8):
        order = dice.sample(range(12), 12)
        pairs = (dice.sample(range(12), 2) for _ in range(60))
        log += [(a, b, "win" if order[a] > order[b] else "loss") for a, b in pairs]
    matches = [m._replace(ended_at=m.id // 60 * 20_000 * HOUR) for m in history(log).matches]
    assert tune(Sample(matches, {}), TIERED).best.changes["system"] == "glicko"


def test_calibration_is_of_the_favourite_whichever_seat_they_have():
    bands = score(history(duels(1000, 0.1)), CLUB.replace(advantage=-380)).calibration
    assert sum(band.meetings for band in bands) == 300
    assert sum(band.scored * band.meetings for band in bands) / 300 == pytest.approx(0.9, abs=0.04)


def test_too_few_matches_propose_nothing(blitz):
    assert tuned() == {"matches": 0, "current": {"log_loss": None}, "best": None}
    play(blitz)
    assert "Too few to tell: 1 counted match," in run("tune_format", "chess/blitz")
    assert tuned("--apply", "--reason", "Why")["best"] is None
    assert not AuditEntry.objects.exists()


def test_the_command_applies_what_it_prints(lopsided):
    with pytest.raises(CommandError, match="needs --reason"):
        tuned("--apply")
    first = tuned("--apply", "--reason", "It predicts better.")
    assert first["matches"] == 320
    assert first["best"]["log_loss"] < first["current"]["log_loss"] - 0.1
    settings = [f"{key}={json.dumps(value)}" for key, value in first["best"]["set"].items()]
    [era] = Format.objects.get().rulebook.eras
    assert era.rules == with_settings(TIERED, settings)
    assert tuned() == {
        "matches": 320,
        "current": {"log_loss": first["best"]["log_loss"]},
        "best": None,
    }
    run("verify_ratings")


@pytest.mark.parametrize(("limit", "value"), [("MOST_MATCHES", 119), ("_MOST_EFFORT", 1200)])
def test_a_long_history_is_sampled(lopsided, monkeypatch, limit, value):
    monkeypatch.setattr(formats, limit, value)
    tuning = formats.tune_format(lopsided)
    assert (tuning.matches, tuning.is_sample) == (120, True)


def test_admin_tunes_in_a_job_and_offers_a_previewed_change(admin_client, lopsided):
    url = reverse("admin:ratings_format_tune", args=[lopsided.pk])
    job = admin_client.get(url).url
    run_previews()
    page = admin_client.get(job)
    assert '<svg class="calibration"' in page.text
    offer = f"{url}?{page.context['offer']}"
    assert offer in unescape(page.text)
    previewed = admin_client.get(offer)
    assert "12 ratings would move" in previewed.text
    admin_client.post(offer, {"step": "apply", "seal": previewed.context["seal"], "reason": "Why"})
    assert AuditEntry.objects.get().details["since"] == "the beginning"
    assert Format.objects.get().rules.advantage >= 200
    afterwards = admin_client.get(job)
    assert afterwards.status_code == 200
    assert "Preview this change" not in afterwards.text
    assert "must be a whole number" in admin_client.get(f"{url}?set=floor=x").text


def test_admin_answers_at_once_for_a_young_format(admin_client, blitz):
    page = admin_client.get(reverse("admin:ratings_format_tune", args=[blitz.pk]))
    assert "Too few to tell" in page.text


def test_the_worth_of_size_is_fitted_where_uneven_sides_count():
    dice = random.Random(1)

    def two_against_one(n):
        pair, alone = ("win", "loss") if dice.random() < 0.76 else ("loss", "win")  # 200 points
        seats = (Seat(pair, team="pair"), Seat(pair, team="pair"), Seat(alone))
        players = tuple(dice.sample(range(12), 3))
        return Played(n, n * HOUR, None, players, Conditions("ranked", False, seats))

    rules = TIERED.replace(team_size=[1, 2], size_advantage=0)
    found = tune(Sample(list(map(two_against_one, range(400))), {}), rules).best
    assert 160 <= found.changes["size_advantage"] <= 250
