"""Backs a site up, and notes all that it shows its users. It runs in any version's `shell`.

So it knows only addresses and commands. The clock stands where the released site was left.
"""

import json
import re
from contextlib import redirect_stdout
from datetime import datetime
from io import StringIO
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote

from django.core.management import call_command
from django.test import Client


def visit(held_file, asked_file=None):
    """Ask what `asked_file` was asked. Without one, find out what there is to ask."""
    held = json.loads(Path(held_file).read_text())
    call_command("backup", "backup.zip")
    seen = {}

    def ask(who, what):
        seen[f"{who} {what}"] = answer = _answer(held, who, what)
        return answer["body"]

    with patch("django.utils.timezone.now", lambda: datetime.fromisoformat(held["now"])):
        if asked_file:
            for question in json.loads(Path(asked_file).read_text()):
                ask(*question.split(" ", 1))
        else:
            _explore(held, ask)
    Path("seen.json").write_text(json.dumps(seen))


def _answer(held, who, what):
    if who == "operator":
        with redirect_stdout(StringIO()) as printed:
            call_command(*what.split())
        return {"status": 200, "body": printed.getvalue()}
    client = Client(headers={"Host": "localhost"})
    if who in held["sessions"]:
        client.cookies["sessionid"] = held["sessions"][who]["id"]
    key = {"Authorization": f"Bearer {held['keys'][who]}"} if who in held["keys"] else {}
    response = client.get(what, headers=key)
    text = response.getvalue().decode("utf-8-sig")
    is_json = "json" in response["Content-Type"]
    return {"status": response.status_code, "body": json.loads(text) if is_json else text}


def _explore(held, ask):
    for game in held["keys"]:
        for path in "", "/seasons", "/events?limit=500", "/bans":
            ask(game, f"/api/v1/games/{game}{path}")
    for ladder in held["ladders"]:
        _explore_ladder(ladder, ask)
    for ladder, match in held["matches"].values():
        game, api = _api(ladder)
        ask(game, f"{api}/matches/{match}")
        ask("visitor", f"/games/{ladder}/matches/{match}/")
    for ladder, ticket in held["tickets"]:
        ask(_api(ladder)[0], f"/api/v1/tickets/{ticket}")
    for name, (ladder, _) in held["matches"].items():
        for player in {f"{name}-1", f"{name}-2"} & held["sessions"].keys():
            ask(player, f"/games/{ladder}/play/")
            ask(player, "/accounts/inbox/")
    for player in "offered-2", "accepted-1", "declined-1":
        ask(player, "/games/connect-four/classic/challenges/")
    for player in "a", "member", "pending-1", "disputed-2", "recorded-2", "accepted-1", "keeper":
        ask(player, "/accounts/data.json")
        ask(player, "/me/")
    ask("seeded", "/games/table-football/doubles/play/")
    ask("operator", "standings chess/blitz --season season-1 --revision 1 --csv")
    ask("operator", "standings connect-four/classic --season season-2 --ai --csv")
    for page in "/", "/ai/":
        ask("visitor", page)


def _explore_ladder(ladder, ask):
    game, api = _api(ladder)
    for path in "", "/matches?limit=100", "/open-matches", "/standings?season=season-1":
        ask(game, api + path)
    for path in "", "?season=season-1", "table.csv", "last/", "top/":
        ask("visitor", f"/games/{ladder}/{path}")
    table = json.dumps(ask(game, f"{api}/standings"))
    for player in map(quote, re.findall(r'"(?:player|id)": "([^"]+)"', table)[:1]):
        ask(game, f"{api}/players/{player}")
        ask(game, f"{api}/matches?player={player}")
        ask("visitor", f"/games/{ladder}/players/{player}/")
    ask("operator", f"standings {ladder} --csv")
    ask("operator", f"export_matches {ladder}")


def _api(ladder):
    game, format = ladder.split("/")
    return game, f"/api/v1/games/{game}/formats/{format}"
