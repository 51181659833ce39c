import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.db import connection
from django.forms.models import model_to_dict
from django.test import Client
from django.test.utils import CaptureQueriesContext

from matchmaking.conduct.restrictions import follow_strikes, grant_amnesty
from matchmaking.conduct.strikes import abandonments
from matchmaking.models import Amnesty, PlayerReport, QueueSettings, Restriction, Ticket
from matchmaking.reporting.reports import report_own_match
from ratings.models import AuditEntry, Match
from ratings.models.fixtures import Fixture
from tests.factories import UserFactory, make_format, play
from tests.matchmaking.helpers import (
    NOW,
    STAFF,
    abandon,
    ending,
    join,
    later,
    let_members_report,
    make_match,
    player,
    restricted_until,
    results_of,
    status_of,
)

pytestmark = pytest.mark.usefixtures("clock")

ADMIN = "/admin/matchmaking"
LISTS = ["queue", "ticket", "openmatch", "restriction", "abandonment", "amnesty", "playerreport"]
APPLY = {"step": "apply", "reason": "Checked the replay."}


def staff_with(is_granted):
    names = apps.get_app_config("matchmaking").MODERATOR_PERMISSIONS
    codenames = [name.removeprefix("matchmaking.") for name in names]
    user, client = UserFactory(is_staff=True), Client()
    ours = Permission.objects.filter(content_type__app_label="matchmaking")
    user.user_permissions.set(ours.get(codename=name) for name in codenames if is_granted(name))
    client.force_login(user)
    return client


@pytest.fixture
def moderator(db):
    return staff_with(lambda name: True)


def run(client, list_name, action, row, **fields):
    """Open an action's page, and apply it."""
    path, chosen = f"{ADMIN}/{list_name}/", {"action": action, "_selected_action": row.pk}
    assert client.post(path, chosen).status_code == 200
    assert client.post(path, chosen | APPLY | fields).status_code == 302
    assert AuditEntry.objects.first().reason == APPLY["reason"]


def dispute(format, *players):
    let_members_report(format)
    about = {"format": format, "match_id": make_match(format, *players), "now": NOW}
    return [report_own_match(player=player(p), outcome="won", **about) for p in players][-1]


def add_a_row_to_each_list(tag):
    format = make_format(f"game{tag}/duel")
    make_match(format, f"a{tag}", f"b{tag}")
    dispute(format, f"c{tag}", f"d{tag}")
    join(format, f"e{tag}")
    abandon(format, f"f{tag}")
    abandon(format, f"f{tag}")
    grant_amnesty(game=format.game, starts_at=later(-9), ends_at=later(-8), now=NOW, **STAFF)


def test_no_list_costs_more_queries_for_more_rows(moderator):
    def costs():
        for name in LISTS:
            with CaptureQueriesContext(connection) as queries:
                listed = moderator.get(f"{ADMIN}/{name}/").context["cl"].result_list
            assert len(listed) > 0
            yield name, len(queries)

    add_a_row_to_each_list(0)
    few = dict(costs())
    add_a_row_to_each_list(1)
    assert dict(costs()) == few


def test_a_viewer_can_search_and_open_every_list_and_change_nothing(db):
    viewer = staff_with(lambda name: name.startswith("view_"))
    add_a_row_to_each_list(0)
    entries = AuditEntry.objects.count()
    for name in LISTS:
        page = viewer.get(f"{ADMIN}/{name}/")
        row = f"{ADMIN}/{name}/{page.context['cl'].result_list[0].pk}/change/"
        assert page.context["action_form"] is None
        assert viewer.get(f"{ADMIN}/{name}/?q=a0").status_code == 200
        assert viewer.get(row).status_code == 200
        assert viewer.post(row, APPLY | {"outcome": "none"}).status_code == 403
        assert viewer.post(f"{ADMIN}/{name}/add/", APPLY).status_code == 403
    assert AuditEntry.objects.count() == entries


def test_the_live_queue_shows_waits_and_gaps(moderator, blitz):
    play(blitz, "ann", "bob", at=NOW)
    join(blitz, "ann", later(-65))
    join(blitz, "bob")
    page = moderator.get(f"{ADMIN}/ticket/").text
    assert ">1 min 5 s<" in page
    assert ">±700<" in page
    assert page.count('"field-gap">40<') == 2


def test_a_moderator_pauses_and_resumes_a_queue(moderator, blitz):
    run(moderator, "queue", "pause", blitz)
    assert QueueSettings.objects.get().paused
    run(moderator, "queue", "resume", blitz)
    assert not QueueSettings.objects.get().paused


def test_settings_are_validated_and_not_for_moderators(admin_client, moderator, blitz):
    path = f"{ADMIN}/queue/{blitz.pk}/change/"
    form = model_to_dict(QueueSettings.of(blitz)) | APPLY | {"base_tolerance": 80}
    form |= {name: "" for name, value in form.items() if value is None}
    assert moderator.post(path, form).status_code == 403
    assert admin_client.post(path, form | {"expiry_seconds": 0}).context["form"].errors
    for wrong, cause in [
        ({"roles": "tank=x"}, "is not a name"),
        ({"roles": "tank=2"}, "need 2 seats, and a side has 1"),
        ({"short_seconds": 30}, "allow no smaller match"),
        ({"equal_attributes": "map", "overlapping_attributes": "map=9"}, "must already be equal"),
    ]:
        assert cause in admin_client.post(path, form | wrong).text
    assert admin_client.post(path, form).status_code == 302
    assert QueueSettings.objects.get().base_tolerance == 80
    assert AuditEntry.objects.get().details == {"base_tolerance": 80}


def test_a_moderator_cancels_a_ticket(moderator, blitz):
    run(moderator, "ticket", "remove", ticket := join(blitz, "ann"))
    assert ending(ticket) == ("cancelled", "removed")


def test_a_moderator_cancels_a_match_and_puts_its_players_back(moderator, blitz):
    match_id = make_match(blitz)
    run(moderator, "openmatch", "cancel", Fixture.objects.get(), requeue="on")
    assert (status_of(match_id), Ticket.objects.waiting().count()) == ("cancelled", 2)


def test_a_moderator_lifts_a_restriction(moderator, blitz):
    abandon(blitz)
    abandon(blitz)
    follow_strikes(NOW)
    run(moderator, "restriction", "lift", Restriction.objects.get())
    assert restricted_until(blitz) is None


def test_a_moderator_pardons_one_of_two_who_left(moderator, blitz):
    play(blitz, "ann", {"player": "bob", "result": "abandoned"}, "abandoned", at=NOW)
    match = Match.objects.get()
    run(moderator, "abandonment", "pardon_some", match, whom=f"{match.pk}:1")
    pardoned = abandonments(NOW).values_list("player__name", "is_pardoned")
    assert dict(pardoned) == {"ann": False, "bob": True}


def test_a_moderator_pardons_a_period_that_runs_forwards(moderator, blitz):
    abandon(blitz)
    abandon(blitz)
    form = {"game": blitz.game_id, "starts_at_0": "2025-01-30", "starts_at_1": "23:00", **APPLY}
    path = f"{ADMIN}/amnesty/add/"
    backwards = moderator.post(path, form | {"ends_at_0": "2025-01-30", "ends_at_1": "22:00"})
    assert "must end after it starts" in backwards.text
    moderator.post(path, form | {"ends_at_0": "2025-01-31", "ends_at_1": "00:30"})
    assert (Amnesty.objects.count(), restricted_until(blitz)) == (1, None)


def test_a_moderator_resolves_a_dispute(moderator, blitz):
    report = dispute(blitz, "ann", "<b>{0}")
    path = f"{ADMIN}/playerreport/{report.pk}/change/"
    choices = moderator.get(path).context["form"].fields["outcome"].choices
    outcome = {label: value for value, label in choices}["<b>{0} won"]
    assert "<b>{0}" not in moderator.get(path).text
    moderator.post(path, APPLY | {"outcome": outcome})
    assert results_of(report.fixture.external_id) == {"ann": "loss", "<b>{0}": "win"}
    assert PlayerReport.objects.get().status == "resolved"
