"""Fills a site through the released version's own functions, and prints its secrets as JSON.

It runs in that version's `shell`, so it must not follow today's names.
"""

import json
from datetime import timedelta
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from matchmaking.passes import run_pass
from matchmaking.player_reports import dispute_report, report_own_match
from matchmaking.tickets import join_queue

from config.demo import history
from matchmaking.models import QueueSettings, Ticket
from ratings.accounts.backends import LinkBackend
from ratings.accounts.players import ensure_account, ensure_player
from ratings.corrections.players import hide_player, merge_players
from ratings.events.webhooks import add_webhook
from ratings.formats import get_format
from ratings.keys import create_api_key
from ratings.models import Webhook
from ratings.players import get_player

history.FORMATS = [demo._replace(matches_a_day=3) for demo in history.FORMATS]
history.ensure_demo_history(lambda _: None)
now, blitz = timezone.now(), get_format("chess", "blitz")
signed = {"actor": "staff", "reason": "Why", "now": now}

rows = ["Date,Winner,Loser", "2024-01-13,Ann,Bob", "2024-01-14,Bob,Cy", "2024-01-15,Cy,Ann"]
Path("week.csv").write_text("\n".join(rows))
Path("full.csv").write_text("\n".join([*rows, "2024-01-20,Ann,Cy", "2024-01-21,Dee,Bob"]))
Path("edited.csv").write_text("\n".join([*rows, "2024-01-20,Ann,Cy", "2024-01-21,Bob,Dee"]))
call_command("import_matches", "go/club", "week.csv", "--preset", "tiered")
call_command("import_matches", "go/club", "full.csv")
call_command("import_matches", "go/club", "edited.csv", "--sync")
call_command("void_matches", "go/club", "--player", "Ann", "--reason", "Cheating")

_, key = create_api_key(game=blitz.game, can_sign_in_players=True)
add_webhook(Webhook(game=blitz.game, name="Off", url="http://127.0.0.1/", is_active=False), now=now)
server = Client(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})
reports = [
    {"id": "duel", "participants": [{"player": "a", "name": "A", "result": "win"}]},
    {"id": "all-left", "participants": [{"player": p, "result": "abandoned"} for p in "abcd"]},
    {"id": "all-drew", "participants": [{"player": p, "result": "draw"} for p in "aabc"]},
]
reports[0]["participants"].append({"player": "b", "result": "loss", "handicap": 0.5})
for report in reports:
    answer = server.post("/api/v1/games/chess/formats/blitz/matches", report, "application/json")
    assert answer.status_code == 201, answer.text

busiest = blitz.matches.order_by("pk").first().participants.first().player
call_command("void_matches", "chess/blitz", "--player", busiest.external_id, "--reason", "Why")
merge_players(source=get_player("b"), into=get_player("c"), **signed)
hide_player(player=get_player("d"), **signed)
call_command("amend_season", "chess", "season-1", "--reason", "A cheater was found.")

QueueSettings.objects.create(format=blitz, player_reporting=True, expiry_seconds=100_000)
for pair in ("p", "q"), ("r", "s"):
    for name in pair:
        join_queue(format=blitz, player=name, now=now)
    run_pass(blitz, now + timedelta(seconds=1))
disputed = {"format": blitz, "match_id": Ticket.objects.first().match, "now": timezone.now()}
report_own_match(player=get_player("p"), claim="won", **disputed)
dispute_report(player=get_player("q"), objection="I won", **disputed)
join_queue(format=blitz, player="t", avoid=["p"], now=now)

member = User.objects.create_user("member", password="correct horse battery")
ensure_player(member)
sessions = {}
linked = f"{LinkBackend.__module__}.{LinkBackend.__name__}"
for user, backend in (member, None), (ensure_account(get_player("a")), linked):
    browser = Client()
    browser.force_login(user, backend)
    sessions[user.username] = browser.session.session_key

call_command("verify_ratings")
print(json.dumps({"key": key, "reports": reports, "sessions": sessions}))
