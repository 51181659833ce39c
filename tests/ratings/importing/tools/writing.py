"""Small files as each tool writes them, and a reading as short lines."""

import json

from ratings.engine.moments import to_datetime


def told(reading):
    """Lines such as `03-14 18:00 Ann win, Bob loss`, with places where there are no results."""
    return [
        f"{to_datetime(entry.ended_at):%m-%d %H:%M} ".replace(" 00:00", "")
        + ", ".join(f"{e.player} {e.result or e.place}" for e in entry.whole().entrants)
        for entry in reading.entries
    ]


def skipped(reading):
    counts = {" ".join(words).strip(): count for words, count in reading.skipped.items()}
    return counts | ({"fixture": reading.fixtures} if reading.fixtures else {})


def faults(reading):
    return [(bad.where, bad.cause.code) for bad in reading.bad_rows]


def pgn(white="Ann", black="Bob", result="1-0", moves=None, **tags):
    tags = {"Date": "2025.03.14", "White": white, "Black": black, "Result": result} | tags
    written = "".join(f'[{name} "{value}"]\n' for name, value in tags.items() if value is not None)
    return f"{written}\n{f'1. e4 e5 {result}' if moves is None else moves}\n\n"


def trf(players, dates="", start="2025/03/14"):
    lines = [
        f"001 {number:4}      {name:33} 1800{'':28} 1.0 {number:4}  "
        + "  ".join(f"{cell:>8}" for cell in cells)
        for number, (name, cells) in enumerate(players, 1)
    ]
    return "\n".join(["012 Open", f"042 {start}", f"{'132':91}{dates}", *lines, ""])


def egf(players):
    lines = [
        f"{place} {name} 3k DE Ulm 12 30= {' '.join(cells)} |1234567{place}"
        for place, (name, cells) in enumerate(players, 1)
    ]
    return "\n".join(["; EV[Open]", "; DT[2025-03-14,2025-03-15]", ";", *lines, ""])


def opengotha(*matches, byes=0):
    games = "".join(
        f'<Game whitePlayer="{white}" blackPlayer="{black}" result="RESULT_{result}" '
        f'roundNumber="{round_}" handicap="0"/>\n'
        for round_, white, black, result in matches
    )
    bye = '<ByePlayer roundNumber="1" player="ROEBOB"/>'
    return f"""<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<Tournament dataVersion="201"><Players>
<Player firstName="Ann Zoë" name="Weiß"/><Player name="Roe" firstName="Bob"/>
</Players><Games>{games}</Games><ByePlayers>{bye * byes}</ByePlayers>
<TournamentParameterSet><GeneralParameterSet name="Open" beginDate="2025-03-14"/>
</TournamentParameterSet></Tournament>"""


def challonge(*changes):
    people = [
        {"id": 1, "name": "Ann", "group_player_ids": [71]},
        {"id": 2, "name": "", "display_name": "Bob", "group_player_ids": [72]},
    ]
    usual = {"state": "complete", "player1_id": 1, "player2_id": 2, "winner_id": 1}
    usual |= {"scores_csv": "2-0", "completed_at": "2025-03-14T19:00:00.000+01:00"}
    matches = [{"match": {"id": n} | usual | change} for n, change in enumerate(changes)]
    participants = [{"participant": one} for one in people]
    return json.dumps(
        {"tournament": {"name": "Cup", "participants": participants, "matches": matches}}
    )


def slot(key, name, score=None, **more):
    standing = {"stats": {"score": {"value": score}}}
    return {"entrant": {"id": key, "name": name, **more}, "standing": standing}


def startgg(*changes, event="Singles"):
    usual = {"state": 3, "winnerId": 1, "completedAt": 1741975200}
    usual["slots"] = [slot(1, "ACME | Ann", 2), slot(2, "Bob", 1)]
    sets = {"nodes": [{"id": f"{event}{n}"} | usual | change for n, change in enumerate(changes)]}
    return json.dumps(
        {"data": {"event": {"name": event, "tournament": {"name": "Cup"}, "sets": sets}}}
    )


def seats(*scores, winners=(1,), **columns):
    return [
        {"playerRefId": n, "score": score, "winner": n in winners, "rank": 0, "team": "0"}
        | {key: values[n - 1] for key, values in columns.items()}
        for n, score in enumerate(scores, 1)
    ]


def bgstats(*changes, names=("Ann", "Bob", "Cy", "Di")):
    players = [{"id": n, "name": name} for n, name in enumerate(names, 1)]
    players.append({"id": 9, "name": "Anonymous player", "isAnonymous": True})
    games = [
        {"id": 1, "name": "Mills", "highestWins": True},
        {"id": 2, "name": "Golf", "highestWins": False},
        {"id": 3, "name": "Rescue", "cooperative": True},
    ]
    usual = {"gameRefId": 1, "playDate": "2025-03-14 18:00:00", "playerScores": seats("9", "4")}
    plays = [{"uuid": f"u{n}"} | usual | change for n, change in enumerate(changes)]
    return json.dumps({"players": players, "games": games, "plays": plays})
