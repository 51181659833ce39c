"""Every form of staff's, sent twice and left open."""

from datetime import timedelta
from functools import partial

import pytest
from django.contrib import admin
from django.urls import reverse
from django.utils import timezone

from matchmaking.conduct.restrictions import follow_strikes, grant_amnesty
from matchmaking.models import Amnesty, OpenMatch, PlayerReport, Queue, Restriction, Ticket
from matchmaking.reporting.reports import dispute_report, report_own_match
from ratings.models import ApiKey, AuditEntry, Format, Match, Player
from ratings.site.api_keys import create_api_key
from seasons.models import Season
from seasons.schedule import create_season
from tests.admin_actions import choose, list_url, preview_and_apply
from tests.commands import run
from tests.every_row import every_row
from tests.factories import START, day, play, ratings_of
from tests.matchmaking.helpers import (
    NOW,
    STAFF,
    join,
    let_members_report,
    make_match,
    player,
)

ONE_RENDERING = {"csrfmiddlewaretoken": "x" * 64}
DATES = {"starts_at_0": "2025-01-01", "ends_at_0": "2025-03-01"}
#: For each action, what has to be typed besides a reason.
TYPED = {
    (Match, "fix"): {"result_0": "draw", "result_1": "draw", "ended_at_0": "2025-01-02"},
    (Player, "change_kind"): {"ai_level": 2},
    (Season, "redate"): DATES,
}


@pytest.fixture
def busy(blitz):
    play(blitz, "eve", "fay", at=day(1))
    for _ in range(2):
        play(blitz, "cy", "di", "abandoned")
    follow_strikes(timezone.now())
    create_season(game=blitz.game, slug="s", starts_at=START, ends_at=day(9), now=day(99))
    create_api_key(game=blitz.game)
    grant_amnesty(game=blitz.game, starts_at=day(1), ends_at=day(2), now=NOW, **STAFF)
    make_match(blitz)
    join(blitz, "waiter")


def every_action():
    models = (Match, Player, ApiKey, Season, Queue, Ticket, OpenMatch, Restriction, Amnesty)
    return [(model, action) for model in models for action in admin.site._registry[model].actions]


@pytest.mark.parametrize(("model", "action"), every_action())
def test_an_action_sent_twice_acts_once(admin_client, busy, model, action):
    chosen = admin.site._registry[model].get_queryset(None).order_by("pk").first()
    typed = TYPED.get((model, action), {"into": player("fay").pk}) | ONE_RENDERING
    post = partial(choose, admin_client, action, chosen, **typed)
    shown = post(step="preview").context
    seals = {name: shown.get(name, "") for name in ("opened", "seal")}
    post(step="apply", reason="Why", **seals)
    once = every_row()
    assert post(step="apply", reason="Why", **seals).status_code == 200
    assert every_row() == once


def test_a_fix_left_open_does_not_reverse_another(admin_client, blitz):
    match = Match.objects.get(external_id=play(blitz, at=day(1)))
    post = partial(choose, admin_client, "fix", match)
    opened = post().context["opened"]
    retimed = {"result_0": "win", "result_1": "loss", "ended_at_0": "2025-01-03", "opened": opened}
    seal = post(step="preview", **retimed).context["seal"]
    preview_and_apply(post, result_0="loss", result_1="win", ended_at_0="2025-01-02")
    for step in "preview", "apply":
        page = post(step=step, seal=seal, reason="Why", **retimed)
        assert "changed since you opened it" in page.text
        assert page.context["form"]["result_0"].value() == "loss"
    assert ratings_of(blitz) == {"ann": 980, "bob": 1020}


def test_a_void_takes_no_match_that_its_preview_did_not_show(admin_client, blitz):
    play(blitz)
    post = partial(choose, admin_client, "void_all", player("ann"))
    seal = post().context["seal"]
    play(blitz)
    assert "differs from your preview" in post(step="apply", seal=seal, reason="Why").text
    assert not Match.objects.filter(voided=True).exists()


def test_other_people_s_results_do_not_hold_up_a_correction(admin_client, blitz):
    post = partial(choose, admin_client, "void", Match.objects.get(external_id=play(blitz)))
    seal = post().context["seal"]
    play(blitz)
    post(step="apply", seal=seal, reason="Why")
    assert Match.objects.filter(voided=True).count() == 1


def test_a_change_form_left_open_writes_nothing_back(admin_client, blitz):
    url = reverse("admin:ratings_format_change", args=[blitz.pk])
    opened = admin_client.get(url).context["opened"]
    for name in "Newer", "Blitz":
        page = admin_client.post(url, {"name": name, "opened": opened}, follow=True)
    assert "changed since you opened it" in page.text
    assert Format.objects.get().name == "Newer"


def test_reloading_a_new_key_s_page_makes_no_second_key(admin_client, blitz):
    for _ in range(2):
        form = {"game": blitz.game_id, **ONE_RENDERING}
        page = admin_client.post(reverse("admin:ratings_apikey_add"), form, follow=True)
    assert "sent twice" in page.text
    assert ApiKey.objects.count() == 1


def test_the_second_to_settle_a_dispute_is_told_so(admin_client, blitz):
    let_members_report(blitz)
    about = {"format": blitz, "match_id": make_match(blitz), "now": NOW + timedelta(minutes=1)}
    report = report_own_match(player=player("ann"), outcome="won", **about)
    dispute_report(player=player("bob"), objection="No", **about)
    for outcome in "win/loss", "loss/win":
        form = {"step": "apply", "outcome": outcome, "reason": "Why"}
        page = admin_client.post(f"{list_url(PlayerReport)}{report.pk}/change/", form, follow=True)
    assert "already been settled" in page.text
    assert ratings_of(blitz) == {"ann": 1020, "bob": 980}


def test_an_amnesty_can_be_withdrawn(admin_client, blitz):
    amnesty = grant_amnesty(game=blitz.game, starts_at=NOW, ends_at=day(17000), now=NOW, **STAFF)
    choose(admin_client, "withdraw", amnesty, step="apply", reason="A slip")
    assert not Amnesty.objects.exists()
    assert AuditEntry.objects.first().details["ends_at"].startswith("2071")


@pytest.mark.parametrize(("typed", "read"), [("01/12/2026", None), ("1 Dec 2026", (2026, 12, 1))])
def test_a_date_whose_order_is_in_doubt_is_not_guessed(admin_client, blitz, typed, read):
    form = {"game": blitz.game_id, "name": "S", "slug": "s", "ends_at_0": "2030-01-01"}
    page = admin_client.post(reverse("admin:seasons_season_add"), form | {"starts_at_0": typed})
    assert [s.starts_at.timetuple()[:3] for s in Season.objects.all()] == ([read] if read else [])
    assert ("cannot be confused" in page.text) == (read is None)


@pytest.mark.parametrize(
    ("name", "is_taken"), [("5\u00a0min", True), ("👩\u200d🚀", True), ("two\x1blines", False)]
)
def test_a_format_s_name_is_taken_or_refused_in_words(admin_client, blitz, name, is_taken):
    form = {"game": blitz.game_id, "name": name, "slug": "new", "preset": "tiered"}
    page = admin_client.post(reverse("admin:ratings_format_add"), form, follow=True)
    assert Format.objects.filter(name=name).exists() == is_taken
    assert ("on one line" in page.text) != is_taken


def test_a_merge_s_audit_entry_says_who_was_merged(admin_client, blitz):
    play(blitz, {"player": "old", "name": "Olde"})
    preview_and_apply(partial(choose, admin_client, "merge", player("old")), into=player("bob").pk)
    assert "Olde (old)" in admin_client.get(list_url(AuditEntry)).text
    run("verify_ratings")
