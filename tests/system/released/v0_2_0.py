"""Fills a site of version 0.2.0, in that version's `shell`."""

import re
from contextlib import suppress
from datetime import timedelta
from io import BytesIO
from math import inf
from pathlib import Path
from unittest.mock import patch

import filling
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone
from filling import UNHURRIED, browser_of, duel, held, pair, press, queue, report, send, signed
from matchmaking.reporting.claims import dispute_report
from PIL import Image
from ratings.accounts.record_requests import ask_for_record
from ratings.accounts.sharing import share
from ratings.accounts.site import configure_site

from matchmaking.challenges.offers import answer_challenge, offer_challenge
from matchmaking.conduct.bans import ban_player, lift_ban
from matchmaking.conduct.restrictions import grant_amnesty, pardon
from matchmaking.models import Inbox, PartyMember, QueueSettings
from matchmaking.reporting.recording import PlayedGame, record_game
from matchmaking.tasks import pair_queues
from ratings.corrections.anonymising import anonymise_player
from ratings.events.tasks import announce_calendar
from ratings.formats import get_format
from ratings.jobs.tasks import run_changes
from ratings.models import Job, Match, SharedLink
from ratings.models.games import PERMISSIONS
from ratings.players import get_player


def add_other_shapes():
    starts = [{"player": "seeded", "rating": 1400, "deviation": 120}]
    body = {"items": starts, "reason": "From the old ladder"}
    send("post", "table-football/doubles", "starting-ratings", body)
    red = {"team": "Red", "result": "win", "score": 10, "advantage": True}
    blue = {"team": "Blue", "result": "loss", "score": 7.5}
    seats = {"seeded": red, "keeper": red, "striker": blue, "sweeper": blue}
    details = {"event": "Cup", "score_text": "10–7½", "metadata": {"table": 2}, "duration": 400}
    players = ({"player": player, **seat} for player, seat in seats.items())
    report("table-football/doubles", "teams", *players, **details)
    drivers = ({"player": f"driver-{n}", "place": place} for n, place in enumerate([1, 2, 2, 4]))
    report("kart-rally/race", "race", *drivers)


def add_queues():
    now, play = timezone.now(), "/games/chess/blitz/play/"
    press("calling-off-1", play, match=pair("chess/blitz", "calling-off"), call_off="1")
    browser_of("calling-off-2")

    rapid = get_format("chess", "rapid")
    QueueSettings.objects.create(format=rapid, ready_seconds=filling.DAY, **UNHURRIED)
    ready, unready = (queue("chess/rapid", p, regions={"eu": 20}) for p in ("ready", "unready"))
    pair_queues()
    send("post", "chess/rapid", f"/tickets/{ready['id']}/accept", {})
    held["ready_check"] = unready["id"]

    doubles, play = get_format("table-football", "doubles"), "/games/table-football/doubles/play/"
    QueueSettings.objects.create(format=doubles, **UNHURRIED)
    queue("table-football/doubles", "captain", party=["mate"])
    press("keeper", play, start_party="1")
    press("seeded", play, join_party=PartyMember.objects.get().token)

    for name in "banned", "forgiven":
        duel("chess/rapid", name, name, "stayer")
        ban, _ = ban_player(player=get_player(name), game=rapid.game, until=None, **signed())
    lift_ban(ban, **signed())
    ban_player(player=get_player("sweeper"), game=None, until=now + timedelta(days=9), **signed())


def record(name, ladder="go/club-night"):
    """NAME-1 records a win over NAME-2."""
    players = members(f"{name}-1", f"{name}-2")
    game = PlayedGame([[player] for player in players], [1, 2], [3, 1], "3–1")
    about = {"format": get_format(*ladder.split("/")), "now": timezone.now()}
    match = record_game(user=players[0].user, game=game, token=name, **about)
    held["matches"][name] = [ladder, match]
    return {"match_id": match, "player": players[1], **about}


def members(*names):
    duel("iron-harbor/duel", names[0], *names, duration=600)
    for name in names:
        browser_of(name)
    return [get_player(name) for name in names]


def add_club():
    call_command("create_format", "go/club-night", "--preset", "club")
    now, classic = timezone.now(), get_format("connect-four", "classic")
    settings = QueueSettings.objects.create(format=get_format("go", "club-night"), **UNHURRIED)
    record("recorded")
    dispute_report(objection="We never played", **record("denied"))
    settings.records_stand_at_once = True
    settings.save()
    record("stood")
    for status in "offered", "accepted", "declined":
        one, other = members(f"{status}-1", f"{status}-2")
        about = {"format": classic, "now": timezone.now()}
        challenge = offer_challenge(player=one, opponent=other, **about)
        if status != "offered":
            answer_challenge(player=other, challenge_id=challenge.pk, answer=status, **about)

    member = User.objects.get(username="member")
    Inbox.objects.create(user=member, corrections_read_until=now, wants_mail=True, mailed=["old"])
    ask_for_record(user=member, player=get_player("Dee"), now=now)
    for purpose in SharedLink.Purpose:
        share(classic, purpose, actor="staff", now=now)
    Image.new("RGB", (8, 8), "teal").save(logo := BytesIO(), "PNG")
    configure_site(
        actor="staff", now=now, name="Tuesday Club", colour="#006666", logo=logo.getvalue()
    )
    announce_calendar()


def ask_for_a_void(name):
    """Staff preview it in admin, and applying it takes too long, so it becomes a job."""
    staff = filling.sign_in("staff", User.objects.get(username="staff"))
    chosen = {"action": "void", "_selected_action": Match.objects.get(external_id=name).pk}
    with patch("ratings.jobs.patience.PATIENCE_SECONDS", inf):
        preview = staff.post("/admin/ratings/match/", chosen).text
    seals = dict(re.findall(r'name="(opened|seal)" value="(\w+)"', preview))
    with patch("ratings.jobs.patience.PATIENCE_SECONDS", -1):
        staff.post("/admin/ratings/match/", {**chosen, **seals, "step": "apply", "reason": "Why"})


def add_jobs():
    for name in "voided-by-job", "awaiting-job":
        duel("go/club-night", name, f"{name}-1", f"{name}-2")
    ask_for_a_void("voided-by-job")
    run_changes()
    ask_for_a_void("awaiting-job")
    assert (Job.objects.count(), Job.objects.filter(finished_at=None).count()) == (2, 1)


def add_interrupted_import():
    """Its process dies with its pieces stored, and before it is marked as finished."""
    rows = [f"2024-03-{day},Gil,Hal" for day in range(20, 26)]
    Path("interrupted.csv").write_text("\n".join(["Date,Winner,Loser", *rows]))
    with (
        patch("ratings.importing.removing.ROWS_AT_ONCE", 2),
        patch("ratings.importing.storing._insertions", side_effect=SystemExit),
        suppress(SystemExit),
    ):
        call_command("import_matches", "go/interrupted", "interrupted.csv", "--preset", "tiered")
    assert Match.objects.filter(imported_by__is_unfinished=True).exists()


filling.add_history(can=PERMISSIONS)
filling.add_results_and_corrections()
anonymise_player(player=get_player("erased"), **filling.signed())
filling.add_accounts()
filling.add_strikes(pardon, grant_amnesty)
filling.add_games_in_play()
add_other_shapes()
add_queues()
add_club()
add_jobs()
filling.add_background_work()
add_interrupted_import()
filling.hand_over()
