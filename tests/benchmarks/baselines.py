"""What the same machine and database do with no product in the way."""

import json
import sqlite3
import time
from contextlib import closing

import psycopg
from django.db import transaction
from django.utils import timezone

from ratings import db
from ratings.engine.presets import TIERED
from ratings.engine.records import ChangeFields
from ratings.engine.systems.elo import rating_change
from ratings.engine.vocabulary import LOST, WON
from ratings.formats.registry import create_format
from ratings.models import Match, Participant, Player, Standing, Verdict

_PARENTS = ["ratings_game", "ratings_format", "ratings_scope", "ratings_import"]
_LOADED = [m._meta.db_table for m in (Player, Match, Participant, Verdict, Standing)]


def bare_load_seconds(site):
    """Copy an import's rows into an empty site as fast as the driver can. Reading is not timed."""
    url = site.environment.get("DATABASE_URL")
    target = psycopg.connect(url) if url else sqlite3.connect(site.data_dir / "ladderhouse.sqlite3")
    seconds = 0
    with closing(target):
        if not url:
            target.executescript("PRAGMA foreign_keys=ON; PRAGMA cache_size=-65536")
        for table in _PARENTS + _LOADED:
            rows = db.query(f"SELECT * FROM {table}") if table in _LOADED else _as_text(table)
            started = time.perf_counter()
            if url:
                with target.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
                target.execute(f"ANALYZE {table}")
            else:
                target.executemany(
                    f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows
                )
            seconds += time.perf_counter() - started
        started = time.perf_counter()
        target.commit()
        seconds += time.perf_counter() - started
        if url:  # or autovacuum would spend the next minutes on it
            target.execute(f"TRUNCATE {', '.join(_LOADED)} CASCADE")
            target.commit()
        return seconds


def _as_text(table):
    rows = db.query(f"SELECT * FROM {table}")
    return [[v if isinstance(v, int | None) else str(v) for v in row] for row in rows]


def orm_loop_per_second(count=500):
    """Rate results one transaction at a time through the ORM, as a plain Django app would."""
    format = create_format(game="baseline", slug="orm", rules=TIERED, now=timezone.now())
    scope = format.scopes.get()
    zeroes = dict.fromkeys(["played", "peak", "streak", "best_streak"], 0)
    blank = dict.fromkeys(["board", "change", "wins", "losses", "draws", "opponent_total"], 0)
    blank |= zeroes | {"rating": 1000, "undecayed_rating": 1000, "last_played_at": timezone.now()}
    started = time.perf_counter()
    for n in range(count):
        with transaction.atomic():
            now = timezone.now()
            players = [Player.objects.get(external_id=f"p{(n + seat) % 50}") for seat in (0, 1)]
            locked = Standing.objects.select_for_update()
            standings = [locked.get_or_create(blank, scope=scope, player=p)[0] for p in players]
            match = Match.objects.create(format=format, external_id=n, kind="ranked", ended_at=now)
            before, changes = [standing.rating for standing in standings], []
            for seat, (standing, score) in enumerate(zip(standings, (WON, LOST), strict=True)):
                own = {"match": match, "player": players[seat], "ended_at": now}
                standing.rating += rating_change(40, score, before[1 - seat] - before[seat], 400)
                standing.wins += score == WON
                standing.losses += score == LOST
                standing.save()
                Participant.objects.create(**own, seat=seat, format=format, result="win")
                # Pages are timed afterwards, and they read these rows too.
                figures = before[1 - seat], score, 40, before[seat], standing.rating
                changes.append(ChangeFields(standing.player_id, 1, *figures, 0, 0, 0, None))
            Verdict.objects.create(
                scope=scope,
                ended_at=now,
                match=match,
                reasons=0,
                combined_rating=sum(before),
                changes=json.dumps(changes),
            )
    return count / (time.perf_counter() - started)
