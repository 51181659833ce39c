import re
from functools import partial

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import reverse

from ratings.engine.presets import COMMUNITY, PRESETS
from ratings.formats.registry import get_format
from ratings.models import (
    ApiKey,
    AuditEntry,
    Format,
    Match,
    Player,
    Standing,
    Verdict,
)
from ratings.players.identities import get_player
from ratings.settling.tasks import settle_ladders
from ratings.site.api_keys import find_api_key
from seasons.models import Season
from tests.admin_actions import choose, list_url, preview_and_apply
from tests.factories import UserFactory, day, make_format, play, ratings_of


@pytest.fixture
def match(blitz):
    return Match.objects.get(external_id=play(blitz, at=day(1, microseconds=5)))


def test_admin_has_no_page_that_edits_a_rating():
    assert not any(map(admin.site.is_registered, [Standing, Verdict]))


def test_a_void_is_previewed_needs_a_reason_and_is_audited(admin_client, blitz, match):
    page = choose(admin_client, "void", match)
    assert "2 ratings would move" in page.text
    seal = page.context["seal"]
    assert "required" in choose(admin_client, "void", match, step="apply", seal=seal).text
    assert not Match.objects.get().voided
    choose(admin_client, "void", match, step="apply", seal=seal, reason="Cheating")
    assert ratings_of(blitz) == {}
    assert AuditEntry.objects.values_list("actor", "reason").get() == ("admin", "Cheating")


def test_only_the_values_that_were_previewed_can_be_applied(admin_client, blitz, match):
    post = partial(choose, admin_client, "fix", match, ended_at_0="2025-01-02", ended_at_1="00:00")
    seal = post(step="preview", result_0="draw", result_1="draw").context["seal"]
    post(step="apply", seal=seal, reason="Why", result_0="loss", result_1="win")
    assert ratings_of(blitz)["ann"] == 1020
    assert "do not agree" in post(step="preview", result_0="win", result_1="win").text
    preview_and_apply(post, result_0="loss", result_1="win")
    assert (ratings_of(blitz)["ann"], Match.objects.get().ended_at) == (980, match.ended_at)


def test_players_are_voided_hidden_merged_and_anonymised(admin_client, blitz, match):
    play(blitz, "cat", "dan")
    ann, cat = get_player("ann"), get_player("cat")
    preview_and_apply(partial(choose, admin_client, "void_all", ann))
    assert ratings_of(blitz).keys() == {"cat", "dan"}
    preview_and_apply(partial(choose, admin_client, "restore_all", ann))
    preview_and_apply(partial(choose, admin_client, "merge", cat), into=ann.pk)
    assert ratings_of(blitz)["ann"] == 1039
    preview_and_apply(partial(choose, admin_client, "hide", ann))
    preview_and_apply(partial(choose, admin_client, "anonymise", ann))
    ann.refresh_from_db()
    assert (ann.name, ann.hidden, AuditEntry.objects.count()) == ("Anonymous", True, 5)


def test_a_result_entered_twice_by_hand_is_stored_once(admin_client, blitz, match):
    players = {"first": get_player("ann").pk, "second": get_player("bob").pk}
    form = {"format": blitz.pk, "ending": "loss win", "kind": "ranked", "match_id": "x", **players}
    for _ in range(2):
        admin_client.post(reverse("admin:ratings_match_add"), form | {"step": "apply"})
    assert ratings_of(blitz) == {"ann": 998, "bob": 1002}


def rules_page(client, format, preset="", query=""):
    """A function that posts the rules form as it is first shown, but for the given fields."""
    url = f"{reverse('admin:ratings_format_rules', args=[format.pk])}?preset={preset}&{query}"
    shown = {"applies": ["beginning"], "system": [PRESETS.get(preset, format.rules).system]}
    for choice in "run_by", "rank_by":
        shown[choice] = [getattr(PRESETS.get(preset, format.rules), choice)]
    for tag in re.findall(r'<input type="(?:text|number|checkbox)"[^>]*>', client.get(url).text):
        if "checkbox" not in tag or "checked" in tag:
            name, value = (re.search(f'{key}="([^"]*)"', tag) for key in ("name", "value"))
            shown.setdefault(name[1], []).append(value[1] if value else "on" * ("checkbox" in tag))
    return lambda **fields: client.post(url, shown | fields, follow=True)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_rules_form_holds_every_preset_exactly(admin_client, db, preset):
    format = make_format(floor=7)
    preview_and_apply(rules_page(admin_client, format, preset))
    assert Format.objects.get().rules == PRESETS[preset]


def test_a_rule_change_shows_its_forecasts_and_is_settled_by_the_worker(admin_client, blitz, match):
    preview, _ = preview_and_apply(rules_page(admin_client, blitz), **{"k_schedule-k": ["10", "8"]})
    assert "2 ratings would move" in preview.text
    assert "0.6931" in preview.text
    settle_ladders()
    assert ratings_of(blitz) == {"ann": 1005, "bob": 995}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"k_schedule-k": ["x", "8"]}, "row 1: k: must be a whole number"),
        ({"floor": 5000}, "must not be under “Floor”"),
        ({"applies": "date"}, "Give a date"),
        ({"decay_enabled": "on"}, "future date"),
    ],
)
def test_bad_rules_are_explained(admin_client, blitz, match, fields, cause):
    page = rules_page(admin_client, blitz)(step="preview", **fields)
    assert cause in page.text
    assert not page.context["can_apply"]


def test_a_format_starts_from_a_preset(admin_client, blitz):
    form = {"game": blitz.game_id, "name": "Long", "slug": "long", "preset": "community"}
    admin_client.post(reverse("admin:ratings_format_add"), form)
    assert get_format("chess", "long").rules == COMMUNITY
    assert "already exists" in admin_client.post(reverse("admin:ratings_format_add"), form).text


def test_a_key_is_shown_once_and_can_be_revoked(admin_client, blitz):
    page = admin_client.post(reverse("admin:ratings_apikey_add"), {"game": blitz.game_id})
    secret = page.context["secret"]
    key = find_api_key(secret)
    shown = admin_client.get(f"{list_url(ApiKey)}{key.pk}/change/").text
    assert key.prefix in shown
    assert secret not in shown
    choose(admin_client, "revoke", key)
    assert find_api_key(secret)
    choose(admin_client, "revoke", key, step="apply", reason="Leaked")
    assert find_api_key(secret) is None
    assert AuditEntry.objects.get(action="revoke key").details == {"game": "chess", "key": str(key)}


def test_a_renamed_player_is_found_by_the_new_name_and_stays_what_they_are(admin_client, match):
    ann = get_player("ann")
    admin_client.post(f"{list_url(Player)}{ann.pk}/change/", {"name": "Ørjan", "ai_level": 3})
    assert list(admin_client.get(list_url(Player), {"q": "ØRJ"}).context["cl"].result_list) == [ann]
    assert list(admin_client.get(list_url(Match), {"q": "ørj"}).context["cl"].result_list) == [
        match
    ]
    assert not get_player("ann").is_ai


def test_a_season_is_run_from_admin(admin_client, blitz, match):
    form = {
        "game": blitz.game_id,
        "name": "S",
        "starts_at_0": "2025-01-09",
        "ends_at_0": "2025-02-01",
    }
    admin_client.post(reverse("admin:seasons_season_add"), form | {"slug": "one"})
    clash = admin_client.post(reverse("admin:seasons_season_add"), form | {"slug": "two"})
    assert "would overlap" in clash.text
    season = Season.objects.get()
    dates = {"starts_at_0": "2025-01-01", "ends_at_0": "2025-03-01"}
    preview, _ = preview_and_apply(partial(choose, admin_client, "redate", season), **dates)
    assert "2 ratings would move" in preview.text
    assert AuditEntry.objects.get().details["before"]["starts_at"] == "2025-01-09T00:00:00+00:00"
    choose(admin_client, "close", season, step="apply", reason="Over")
    snapshot = season.snapshots.get()
    assert (snapshot.rows.count(), snapshot.scope.ends_at) == (2, day(59))
    assert "already agree" in choose(admin_client, "amend", season, step="apply", reason="x").text


def test_a_moderator_can_void_but_not_touch_rules_or_keys(client, blitz, match):
    moderator = UserFactory(is_staff=True)
    moderator.groups.add(Group.objects.get(name="Moderator"))
    client.force_login(moderator)
    preview_and_apply(partial(choose, client, "void", match))
    assert Match.objects.get().voided
    for url in reverse("admin:ratings_format_rules", args=[blitz.pk]), list_url(ApiKey):
        assert client.get(url).status_code == 403


def test_players_with_one_name_are_told_apart_by_id(admin_client, blitz):
    play(blitz, {"player": "steam:9", "name": "Cy"}, "Cy")
    field = {"app_label": "ratings", "model_name": "participant", "field_name": "player"}
    found = admin_client.get(reverse("admin:autocomplete"), {"term": "cy", **field}).json()
    assert {result["text"] for result in found["results"]} == {"Cy", "Cy (steam:9)"}


def test_a_match_s_history_is_its_audit_entries(admin_client, blitz, match):
    other = Match.objects.get(external_id=play(blitz, id=f"{match.external_id}0"))
    for chosen in match, other:
        preview_and_apply(partial(choose, admin_client, "void", chosen))
    page = admin_client.get(f"{list_url(Match)}{match.pk}/history/", follow=True)
    assert [e.details["matches"] for e in page.context["cl"].result_list] == [[match.external_id]]
    actions = admin_client.get(f"{list_url(Match)}{match.pk}/change/").context["object_actions"]
    assert dict(actions).keys() == {"restore", "fix"}
