"""Every URL and admin action has a stated rule, and each kind of visitor is held to it."""

import re
from uuid import uuid4

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.contrib.messages import get_messages
from django.test import Client
from django.urls import get_resolver
from django.utils import timezone

from matchmaking.queue.tickets import join_queue
from ratings.models import SiteSettings
from ratings.models.games import PERMISSIONS
from ratings.site.api_keys import create_api_key, revoke_api_keys
from tests.admin_actions import list_url
from tests.every_row import every_row
from tests.factories import PlayerFactory, UserFactory, make_format, play
from tests.matchmaking.tournaments.helpers import favourites_win, organiser, started

KEYS = {"own key", "other game's key", "revoked key"}
SUPERUSER = {"superuser"}
STAFF = {"moderator", *SUPERUSER}
ORGANISERS = {"organiser", *STAFF}
SIGNED_IN = {"player", *ORGANISERS}
ANYONE = {"stranger", *SIGNED_IN, *KEYS}
SERVER = {"own key"}
#: These need a token, which none of our visitors has.
NOBODY = set()
ONLY_IN_NEWER_ALLAUTH = {
    "account_request_reauthentication_code",
    "account_confirm_reauthentication_code",
}


def each(names, **who_may):
    return dict.fromkeys(names.split(), who_may)


#: By a URL's name: who may use each method. No method means that it guards nothing.
RULES = {
    **each("home ai player table table-csv last top rules match profile healthz", GET=ANYONE),
    **each("strengths strength list_strengths list_matchups list_next_pairs", GET=ANYONE),
    **each("corrections tournament-entrant", GET=ANYONE),
    **each("tournament tournaments", GET=ANYONE, POST=SIGNED_IN),
    **each("lineups", GET=ANYONE, POST=ORGANISERS),
    **each("new-tournament tournament-desk", GET=ORGANISERS, POST=ORGANISERS),
    **each("tournament-settings tournament-table", GET=ORGANISERS, POST=ORGANISERS),
    **each("predict_match line_up", POST=ANYONE),
    **each("me account", GET=SIGNED_IN),
    **each("play record challenges", GET=ANYONE, POST=SIGNED_IN),
    **each("language", GET=ANYONE, POST=NOBODY),
    **each("inbox", GET=SIGNED_IN, POST=SIGNED_IN),
    **each("demo-sign-in", POST=NOBODY),
    **each("metrics", GET=NOBODY),
    **each("download-backup", GET=SUPERUSER),
    **each("make-backup", POST=SUPERUSER),
    **each("first-restore", POST=NOBODY),
    **each("first-staff sign-in-link claim-link unsubscribe", GET=NOBODY, POST=NOBODY),
    **each("embed screen site-colours", GET=ANYONE),
    **each("site-logo invitation", GET=NOBODY),
    **each("this-is-me rename-self own-data erase-self", GET=SIGNED_IN),
    **each("share claim-links", GET=SUPERUSER, POST=SUPERUSER),
    # The API
    **each("openapi-json openapi-view", GET=ANYONE),
    **each("list_matches show_match show_standings list_seasons", GET=ANYONE),
    **each("list_games show_game show_format show_card show_player", GET=ANYONE),
    **each("list_moved export_player", GET=SERVER),
    **each("rename_player", PATCH=SERVER),
    **each("erase_player", DELETE=SERVER),
    **each("list_events find_ticket show_ticket list_open_matches", GET=SERVER),
    **each("report_match report_batch void restore fix set_starts", POST=SERVER),
    **each("join cancel_open_match make_sign_in_link", POST=SERVER),
    **each("accept_ticket decline_ticket make_ban", POST=SERVER),
    **each("list_bans list_tickets list_backfill", GET=SERVER),
    **each("open_match add_seat ask_for_backfill", POST=SERVER),
    **each("set_connection", PATCH=SERVER),
    **each("release_seat withdraw_backfill", DELETE=SERVER),
    **each("schedule_season close_season", POST=SERVER),
    **each("edit_season", PATCH=SERVER),
    **each("cancel_ticket end_ban", DELETE=SERVER),
    **each("list_tournaments show_tournament show_round list_tournament_matches", GET=ANYONE),
    **each("make_tournament finish_tournament add_entrant pair_next_round", POST=SERVER),
    **each("undo_displaced_results", POST=SERVER),
    **each("change_tournament change_entrant", PATCH=SERVER),
    **each("seed_entrants keep_entrants_apart take_qualifiers", PUT=SERVER),
    **each("pair_round_by_hand set_pairing_result", PUT=SERVER),
    **each("remove_tournament withdraw_entrant take_back_round", DELETE=SERVER),
    **each("api-root no-such-endpoint", GET=NOBODY),
    # allauth's pages, which act only on the visitor's own account
    **each("account_email account_change_password account_set_password", GET=SIGNED_IN),
    **each("account_reauthenticate socialaccount_connections", GET=SIGNED_IN),
    **each("account_login account_logout account_inactive account_signup socialaccount_signup"),
    **each("account_email_verification_sent account_confirm_email account_confirm_login_code"),
    **each(" ".join(ONLY_IN_NEWER_ALLAUTH)),
    **each("password-reset account_reset_password account_reset_password_done"),
    **each("account_reset_password_from_key account_reset_password_from_key_done"),
    **each("socialaccount_login_cancelled socialaccount_login_error"),
    # Admin, apart from each model's usual pages
    **each("index jsi18n app_list autocomplete password_change password_change_done", GET=STAFF),
    **each("ratings_import_exports ratings_import_export", GET=STAFF),
    **each("ratings_format_tune", GET=SUPERUSER),
    **each("ratings_format_rules auth_user_password_change", GET=SUPERUSER, POST=SUPERUSER),
    **each("ratings_import_upload ratings_import_undo", GET=SUPERUSER, POST=SUPERUSER),
    **each("login logout view_on_site catch-all old-address"),
}

#: By model: what a moderator may do, then the actions that are for superusers alone.
MODELS = {
    "ratings.AuditEntry": ("view", ""),
    "ratings.Game": ("view", ""),
    "ratings.Format": ("view", "edit_rules tune"),
    "ratings.Job": ("view", ""),
    "ratings.StartingRating": ("", "remove"),
    "ratings.Match": ("view void restore fix", ""),
    "ratings.Player": (
        "view void_all restore_all hide show",
        "merge change_kind anonymise claim_link",
    ),
    "ratings.ApiKey": ("", "revoke"),
    "ratings.Import": ("", ""),
    "ratings.Webhook": ("", "resume delete_selected"),
    "ratings.Delivery": ("", ""),
    "ratings.ClaimRequest": ("", "approve decline"),
    "ratings.SiteSettings": ("", ""),
    "seasons.Season": ("view", "redate close amend remove"),
    "matchmaking.Abandonment": ("view pardon_some", ""),
    "matchmaking.Amnesty": ("view add withdraw", ""),
    "matchmaking.Ban": ("view add lift", ""),
    "matchmaking.NoShow": ("view pardon_some", ""),
    "matchmaking.OpenMatch": ("view cancel", ""),
    "matchmaking.PlayerReport": ("view", ""),
    "matchmaking.Queue": ("view pause resume", ""),
    "matchmaking.Restriction": ("view lift", ""),
    "matchmaking.Ticket": ("view remove", ""),
    "auth.Group": ("", "delete_selected"),
    "auth.User": ("", "delete_selected"),
    "account.EmailAddress": ("", "make_verified delete_selected"),
    "socialaccount.SocialAccount": ("", "delete_selected"),
}
MODEL_PAGES = {
    "changelist": "view",
    "history": "view",
    "change": "view",
    "add": "add",
    "delete": "delete",
}


def routes(patterns=None, prefix=""):
    """Each URL's name and pattern."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        elif pattern.name:
            yield pattern.name, route
        else:  # Django leaves two of admin's unnamed
            unnamed = {"admin/(?P<url>.*)": "catch-all"}.get(route, route)
            yield (
                "old-address" if re.fullmatch(r"admin/\w+/\w+/<path:\w+>/", route) else unnamed,
                route,
            )


def model_rules():
    for label, (moderator_may, _) in MODELS.items():
        for page, needs in MODEL_PAGES.items():
            allowed = STAFF if needs in moderator_may.split() else SUPERUSER
            if page == "history" and not apps.get_model(label).objects.exists():
                allowed = STAFF  # Django looks for the object first, and finds nothing to show
            yield f"{label.lower().replace('.', '_')}_{page}", {"GET": allowed}


@pytest.fixture
def visitors(blitz):
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    def holding(game, revoked=False):
        key, secret = create_api_key(game=game, can=PERMISSIONS)
        if revoked:
            revoke_api_keys(
                game.api_keys.filter(pk=key.pk), actor="kim", reason="Why", now=timezone.now()
            )
        return Client(headers={"Authorization": f"Bearer {secret}"})

    moderator = UserFactory(is_staff=True)
    moderator.groups.add(Group.objects.get(name="Moderator"))
    return {
        "stranger": Client(),
        "player": signed_in(PlayerFactory(user=UserFactory()).user),
        "organiser": signed_in(organiser()),
        "other game's key": holding(make_format("go/nine").game),
        "revoked key": holding(blitz.game, revoked=True),
        "moderator": signed_in(moderator),
        "superuser": signed_in(UserFactory(is_staff=True, is_superuser=True)),
        "own key": holding(blitz.game),
    }


# What passes validation, so that a refusal can only be about who is asking.
RESULT = {"id": "n", "participants": [{"player": "ann", "result": "win"}]}
BODIES = {
    "predict_match": {"sides": [["ann"], ["bob"]]},
    "line_up": {"players": ["ann", "bob"]},
    "set_starts": {"items": [{"player": "ann", "rating": 1200}]},
    "report_match": RESULT,
    "report_batch": {"matches": [RESULT]},
    **each("void restore", matches=["m"], reason="x"),
    **each("fix", match="m", reason="x"),
    **each("join make_sign_in_link add_seat", player="ann"),
    **each("open_match", id="o", participants=[{"player": "eve"}, {"player": "fay"}]),
    **each("set_connection", connection=None),
    **each("ask_for_backfill", team="red"),
    **each("cancel_open_match accept_ticket decline_ticket"),
    **each("make_ban", player="ann", reason="x"),
    **each("rename_player", name="Ann"),
    **each("make_tournament", id="cup", name="Cup", system="swiss"),
    **each("change_tournament change_entrant pair_next_round undo_displaced_results"),
    **each("add_entrant", players=["ann"]),
    **each("seed_entrants", entrants=[]),
    **each("keep_entrants_apart", groups=[]),
    **each("take_qualifiers", tournaments=["m"], top=1),
    **each("pair_round_by_hand", tables=[{"first": [1], "second": [2]}]),
    **each("set_pairing_result", outcome=None),
    **each("schedule_season", slug="s", starts_at="2025-01-01", ends_at="2025-02-01"),
    **each("edit_season close_season"),
}
QUERY = "?app_label=ratings&model_name=participant&field_name=player"


def is_turned_away(response, is_public):
    if response.status_code == 302:
        return "/login/" in response.url
    return response.status_code in (401, 403) or (
        is_public and response.status_code in (400, 404, 410)
    )


def test_every_url_has_a_rule_and_everyone_is_held_to_it(blitz, visitors):
    play(blitz, id="m")
    SiteSettings.load().save()
    rules = RULES | dict(model_rules())
    assert {name for name, _ in routes()} | ONLY_IN_NEWER_ALLAUTH == set(rules)

    ticket, _ = join_queue(format=blitz, player="bob", now=timezone.now())
    samples = {"game": "chess", "format": "blitz", "player": "ann", "match": "m", "id": "m"}
    samples |= {"format_id": blitz.pk, "shape": "csv", "token": "guess", "ban_id": 1, "slug": "s"}
    samples |= {"entrant": 10**6, "pairing": 10**6, "round": 1, "team": "red"}
    # With a result, it outlasts the calls that would delete it or take its round back.
    favourites_win(tournament := started(blitz, id="m"))
    first_keys = {
        label.lower().replace(".", "_"): row.pk
        for label in MODELS
        for row in apps.get_model(label).objects.all()[:1]
    }
    wrong = []
    for name, route in routes():
        values = samples | {"pk": uuid4() if "uuid" in route else blitz.pk}
        values |= (
            {"id": ticket.pk} if "/tickets/" in route else {"id": 1} if "auth/" in route else {}
        )
        values |= {"id": "ann"} if "/player" in route else {"id": 1} if "/events/" in route else {}
        values |= {"id": "nobody"} if name == "erase_player" else {}
        values |= {"entrant": tournament.entrants.first().pk} if "tournament-" in name else {}
        values["object_id"] = first_keys.get(name.rpartition("_")[0], 10**6)
        path = re.sub(r"\(\?P<app_label>.*\)", "ratings", route)
        for method, allowed in rules[name].items():
            url = "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda found, v=values: str(v[found[1]]), path)
            url += {"autocomplete": QUERY, "find_ticket": "?player=bob"}.get(name, "")
            for who, client in visitors.items():
                body = (
                    {"data": BODIES[name], "content_type": "application/json"}
                    if name in BODIES
                    else {}
                )
                response = getattr(client, method.lower())(url, **body)
                turned_away = is_turned_away(response, is_public=allowed in (NOBODY, ANYONE))
                # Some pages, such as those that delete a match, are closed even to superusers.
                is_closed_to_all = who == "superuser" and name not in RULES
                if turned_away == (who in allowed) and not is_closed_to_all:
                    wrong.append(f"{method} {url} as {who}: {response.status_code}")
    assert not wrong, "\n".join(wrong)


def test_every_admin_action_has_a_rule_and_everyone_is_held_to_it(blitz, visitors, rf):
    registry = admin.site._registry
    assert {model._meta.label for model in registry} == set(MODELS)
    request = rf.get("/")
    request.user = UserFactory(is_staff=True, is_superuser=True)
    wrong = []
    for model, model_admin in registry.items():
        moderator_may, superuser_may = (set(names.split()) for names in MODELS[model._meta.label])
        actions = set(model_admin.get_actions(request))
        assert actions == (moderator_may | superuser_may) - {"view", "add"}, model
        for action in actions:
            for who, client in visitors.items():
                client.cookies.pop("messages", None)
                response = client.post(
                    list_url(model), {"action": action, "_selected_action": 10**6, "index": 0}
                )
                is_unknown = "No action selected." in map(str, get_messages(response.wsgi_request))
                is_unknown |= "cl" in (response.context or ())  # the list again, having no actions
                allowed = STAFF if action in moderator_may else SUPERUSER
                if (is_turned_away(response, False) or is_unknown) == (who in allowed):
                    wrong.append(f"{model._meta.label}.{action} as {who}: {response.status_code}")
    assert not wrong, "\n".join(wrong)


def test_a_moderator_s_edits_to_what_they_can_only_view_are_refused(blitz, visitors):
    play(blitz)
    before = every_row()
    for model in admin.site._registry:
        if first := model.objects.first():
            url = f"{list_url(model)}{first.pk}/change/"
            assert visitors["moderator"].post(url, {"name": "Changed"}).status_code == 403, url
    assert every_row() == before
