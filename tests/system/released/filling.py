"""What every released version can hold, made through that version's own doors and functions.

It runs in that version's `shell`, so it must not follow today's names.
"""

import json
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from allauth.account.models import EmailAddress, EmailConfirmation
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from allauth.socialaccount.providers.openid.models import OpenIDNonce, OpenIDStore
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth.models import Group, Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from ratings.keys import create_api_key

from config.demo import history
from matchmaking.models import QueueSettings
from matchmaking.tasks import pair_queues, update_restrictions
from ratings.accounts.links import create_claim_link
from ratings.accounts.players import ensure_account, ensure_player
from ratings.corrections.players import hide_player, merge_players
from ratings.corrections.rules import change_rules
from ratings.events.webhooks import add_webhook
from ratings.formats import get_format
from ratings.importing.uploads import confirm_upload, run_waiting_uploads, start_upload
from ratings.models import Delivery, Format, Game, Heartbeat, Participant, Webhook
from ratings.players import get_player

DAY = 24 * 3600
#: Nothing may run out between the making of a site and its last test.
UNHURRIED = dict.fromkeys(["expiry_seconds", "browser_seconds", "confirmation_seconds"], DAY)

#: What the site's users hold: keys by game, sessions by player, and what they were told.
held = {"keys": {}, "sessions": {}, "matches": {}, "tickets": [], "reports": []}


def signed():
    return {"actor": "staff", "reason": "Why", "now": timezone.now()}


def send(method, ladder, path, body=None):
    """As the game's server."""
    game, format = ladder.split("/")
    address = path if path[0] == "/" else f"/games/{game}/formats/{format}/{path}"
    server = Client(headers={"Authorization": f"Bearer {held['keys'][game]}", "Host": "localhost"})
    answer = getattr(server, method)(f"/api/v1{address}", body, "application/json")
    assert answer.status_code < 300, answer.text
    return answer.json()


def report(ladder, id, *participants, **more):
    body = {"id": id, "participants": participants, **more}
    send("post", ladder, "matches", body)
    held["reports"].append([ladder, body])
    held["matches"][id] = [ladder, id]


def duel(ladder, id, winner, loser, lost="loss", **more):
    report(
        ladder, id, {"player": winner, "result": "win"}, {"player": loser, "result": lost}, **more
    )


def queue(ladder, player, **more):
    ticket = send("post", ladder, "tickets", {"player": player, **more})
    held["tickets"].append([ladder, ticket["id"]])
    return ticket


def pair(ladder, name):
    """Open a match between the players NAME-1 and NAME-2, and return its ID."""
    for number in 1, 2:
        queue(ladder, f"{name}-{number}")
    pair_queues()
    seat = Participant.objects.get(player__external_id=f"{name}-1")
    held["matches"][name] = [ladder, seat.match.external_id]
    return seat.match.external_id


def sign_in(name, user, backend=None):
    browser = Client(headers={"Host": "localhost"})
    browser.force_login(user, backend)
    held["sessions"][name] = {"username": user.username, "id": browser.session.session_key}
    return browser


def browser_of(player):
    user = ensure_account(get_player(player))
    return sign_in(player, user, "ratings.accounts.backends.LinkBackend")


def press(player, page, **fields):
    shown = browser_of(player).post(page, fields, follow=True)
    refusals = [str(m) for m in shown.wsgi_request._messages if m.level_tag == "error"]
    assert (shown.status_code, refusals) == (200, []), (page, fields, refusals)


def add_history(**key_options):
    history.FORMATS = [demo._replace(matches_a_day=1) for demo in history.FORMATS]
    history.ensure_demo_history(lambda _: None)
    rows = ["Date,Winner,Loser", "2024-01-13,Ann,Bob", "2024-01-14,Bob,Cy", "2024-01-15,Cy,Ann"]
    Path("week.csv").write_text("\n".join(rows))
    Path("full.csv").write_text("\n".join([*rows, "2024-01-20,Ann,Cy", "2024-01-21,Dee,Bob"]))
    Path("edited.csv").write_text("\n".join([*rows, "2024-01-20,Ann,Cy", "2024-01-21,Bob,Dee"]))
    call_command("import_matches", "go/club", "week.csv", "--preset", "tiered")
    call_command("import_matches", "go/club", "full.csv")
    call_command("import_matches", "go/club", "edited.csv", "--sync")
    call_command("void_matches", "go/club", "--player", "Ann", "--reason", "Cheating")
    call_command("create_format", "go/uploaded", "--preset", "tiered")
    for game in Game.objects.all():
        _, key = create_api_key(game=game, can_sign_in_players=True, **key_options)
        held["keys"][game.slug] = key


def add_results_and_corrections():
    blitz = get_format("chess", "blitz")
    winner = {"player": "a", "name": "A", "result": "win"}
    report("chess/blitz", "duel", winner, {"player": "b", "result": "loss", "handicap": 0.5})
    report("chess/blitz", "all-left", *({"player": p, "result": "abandoned"} for p in "abcd"))
    report("chess/blitz", "all-drew", *({"player": p, "result": "draw"} for p in "aabc"))
    duel("chess/blitz", "erased", "a", "erased")
    held["reports"].pop()  # It names someone whose ID is about to go.

    busiest = blitz.matches.order_by("pk").first().participants.first().player
    call_command("void_matches", "chess/blitz", "--player", busiest.external_id, "--reason", "Why")
    merge_players(source=get_player("b"), into=get_player("c"), **signed())
    hide_player(player=get_player("d"), **signed())
    call_command("amend_season", "chess", "season-1", "--reason", "A cheater was found.")
    rapid, since = get_format("chess", "rapid"), timezone.now() - timedelta(days=10)
    change_rules(format=rapid, rules=rapid.rules.replace(k_schedule=32), since=since, **signed())


def add_accounts():
    now = timezone.now()
    member = User.objects.create_user("member", password="correct horse battery")
    ensure_player(member)
    sign_in("member", member)
    browser_of("a")
    address = EmailAddress.objects.create(user=member, email="member@example.com", primary=True)
    EmailConfirmation.create(address)
    account = SocialAccount.objects.create(user=member, provider="discord", uid="1")
    app = SocialApp.objects.create(provider="discord", name="Discord", client_id="1")
    SocialToken.objects.create(app=app, account=account, token="token")
    steam = {"server_url": "https://steam.example.com"}
    OpenIDStore.objects.create(**steam, handle="h", secret="s", issued=1, lifetime=1)
    OpenIDNonce.objects.create(**steam, timestamp=1, salt="salt")

    staff = User.objects.create_superuser("staff")
    sign_in("staff", staff)
    referee, referees = User.objects.create_user("referee"), Group.objects.create(name="Referees")
    referees.permissions.add(Permission.objects.get(codename="view_match"))
    referee.groups.add(referees)
    referee.user_permissions.add(Permission.objects.get(codename="view_player"))
    LogEntry.objects.log_actions(staff.pk, Group.objects.filter(pk=referees.pk), ADDITION)
    held["claim_path"] = urlsplit(create_claim_link(get_player("Cy"), now)).path
    send("post", "chess/blitz", "/games/chess/sign-in-links", {"player": "a"})


def add_strikes(pardon, grant_amnesty):
    now = timezone.now()
    for number in range(5):
        duel("chess/rapid", f"walkout-{number}", "stayer", "leaver", "abandoned")
    update_restrictions()
    pardon(Participant.objects.filter(match__external_id="walkout-0", seat=1), **signed())
    outage = {"starts_at": now - timedelta(days=2), "ends_at": now - timedelta(days=1)}
    grant_amnesty(game=Game.objects.get(slug="chess"), **outage, **signed())
    update_restrictions()


def add_games_in_play(**settings):
    """Each match's players are named after the state that it is left in."""
    ladder, play = "chess/blitz", "/games/chess/blitz/play/"
    QueueSettings.objects.create(format=get_format("chess", "blitz"), **UNHURRIED, **settings)
    pair(ladder, "open")
    send("post", ladder, f"open-matches/{pair(ladder, 'cancelled')}/cancel", {})
    press("pending-1", play, match=pair(ladder, "pending"), claim="won")
    press("confirmed-1", play, match=(match := pair(ladder, "confirmed")), claim="won")
    press("confirmed-2", play, match=match, confirm="1")
    press("disputed-1", play, match=(match := pair(ladder, "disputed")), claim="won")
    press("disputed-2", play, match=match, dispute="1", objection="I was the winner")
    for player in "open-1", "open-2", "pending-2":
        browser_of(player)
    send("delete", ladder, f"/tickets/{queue(ladder, 'impatient')['id']}")
    queue(ladder, "waiting", avoid=["open-1"], pool="evening")


def add_background_work():
    now, chess = timezone.now(), Game.objects.get(slug="chess")
    webhook = Webhook(game=chess, name="Off", url="https://example.com/", is_active=False)
    add_webhook(webhook, now=now)
    Delivery.objects.create(webhook=webhook, first_position=1, last_position=2, created_at=now)
    Heartbeat.objects.create(ticked_at=now)
    call_command("verify_ratings")

    uploads = {}
    for name in "previewed", "confirmed":
        file = SimpleUploadedFile(f"{name}.csv", b"Date,Winner,Loser\n2024-02-20,Eve,Fay")
        format = get_format("go", "uploaded")
        uploads[name] = start_upload(format=format, file=file, actor="staff", now=now)
        run_waiting_uploads(now)
    confirm_upload(upload=uploads["confirmed"], actor="staff", now=now)
    held["uploads"] = {name: str(upload.pk) for name, upload in uploads.items()}
    # A command would rate this change at once. Here it waits for a worker.
    duel = get_format("iron-harbor", "duel")
    change_rules(format=duel, rules=duel.rules.replace(k_schedule=30), since=None, **signed())


def hand_over():
    held["ladders"] = [format.path for format in Format.objects.all()]
    held["now"] = timezone.now().isoformat()
    Path("held.json").write_text(json.dumps(held))
