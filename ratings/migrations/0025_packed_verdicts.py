"""One row for each match and scope takes the place of a verdict and its rating changes.

Every figure is copied, and none is worked out again. It is one transaction, so a process that is
killed leaves the old tables as they were.
"""

import sys

import django.db.models.deletion
from django.db import migrations, models
from django.db.models.functions import Abs

import ratings.models.fields

AT_ONCE = 20_000
BEGINNING, NO_MATCHES = -(2**62), 2**62 - 1

PREVIOUS = """(
    SELECT '[' || (e.rating_after - c.rating_before) || ',' || (e.rating_after - e.rating_before)
           || ',' || e.ended_at || ',' || e.peak || ',' || e.streak || ',' || e.best_streak
           || COALESCE(',' || e.deviation, '') || ']'
    FROM ratings_ratingchange e
    WHERE e.player_id = c.player_id AND e.scope_id = c.scope_id AND e.played = c.played - 1 LIMIT 1
)"""
# Only a beginner limit made K 0.
CHANGE = f"""
    '[' || c.player_id || ',' || c.played || ',' || c.opponent_rating || ',' || c.half_points
    || ',' || c.k || ',' || c.rating_before || ',' || c.rating_after || ',' || c.peak
    || ',' || c.streak || ',' || c.best_streak || ',' || COALESCE({PREVIOUS}, 'null')
    || CASE WHEN c.expected IS NULL AND c.k > 0 THEN ''
            ELSE COALESCE(',' || c.deviation, ',null') || COALESCE(',' || c.expected, ',null')
                 || CASE WHEN c.k = 0 THEN COALESCE(',' || c.place, ',null') || ',true'
                         ELSE COALESCE(',' || c.place, '') END END || ']'"""
COPY = f"""
    INSERT INTO ratings_packedverdict
        (scope_id, ended_at, match_id, reasons, combined_rating, changes)
    SELECT s.id, v.ended_at, v.match_id, v.reasons, v.combined_rating, '[' || COALESCE((
        SELECT {{joined}}(packed, ',') FROM (
            SELECT {CHANGE} AS packed FROM ratings_ratingchange c
            WHERE c.scope_id = s.id AND c.ended_at = v.ended_at AND c.match_id = v.match_id
            ORDER BY (SELECT MIN(p.seat) FROM ratings_participant p
                      WHERE p.match_id = c.match_id AND p.player_id + 0 = c.player_id)
        ) seats), '') || ']'
    FROM ratings_verdict v CROSS JOIN ratings_scope s
    WHERE v.match_id > %s AND v.match_id <= %s AND s.id = {{scope}}"""
ALL_TIME = "(SELECT a.id FROM ratings_scope a WHERE a.format_id = v.format_id AND a.slug = '')"
NEXT_PIECE = f"""
    SELECT MAX(match_id), COUNT(*) FROM (SELECT match_id FROM ratings_verdict WHERE match_id > %s
                                         ORDER BY match_id LIMIT {AT_ONCE}) piece"""
COUNT_PLACES = """
    UPDATE ratings_standing SET places = counted.places, place_total = counted.total
    FROM (SELECT scope_id, player_id, COUNT(*) AS places, SUM(place) AS total
          FROM ratings_ratingchange WHERE place IS NOT NULL GROUP BY scope_id, player_id) counted
    WHERE ratings_standing.scope_id = counted.scope_id
      AND ratings_standing.player_id = counted.player_id"""
# After these, verdicts and changes can be apart until they are settled. So replay from nothing.
REPLAY_UNSETTLED = f"""
    INSERT INTO ratings_dirtymark (format_id, since, cause, created_at)
    SELECT format_id, {BEGINNING}, 'result', MIN(created_at) FROM ratings_dirtymark
    WHERE cause IN ('fix', 'import', 'undo', 'season') AND since < {NO_MATCHES} GROUP BY format_id"""


def pack_verdicts(apps, schema_editor):
    is_postgres = schema_editor.connection.vendor == "postgresql"
    joined = "string_agg" if is_postgres else "group_concat"
    total, done, last = apps.get_model("ratings", "Verdict").objects.count(), 0, 0
    with schema_editor.connection.cursor() as cursor:
        while done < total:
            cursor.execute(NEXT_PIECE, [last])
            until, count = cursor.fetchone()
            for scope in ALL_TIME, "v.season_id":
                cursor.execute(COPY.format(joined=joined, scope=scope), [last, until])
            done, last = done + count, until
            if total > AT_ONCE:
                sys.stderr.write(f"\r  Packing the ratings of {done:,} of {total:,} matches")
                sys.stderr.write("\n" if done == total else "")
                sys.stderr.flush()
        cursor.execute(COUNT_PLACES)
        cursor.execute(REPLAY_UNSETTLED)
        if is_postgres:
            cursor.execute("ANALYZE ratings_packedverdict")


def key_of(model):
    return ratings.models.fields.DerivedKey(
        db_constraint=False,
        db_index=False,
        on_delete=django.db.models.deletion.DO_NOTHING,
        related_name="+",
        to=model,
    )


def top_index(name, condition):
    columns = Abs("scope"), models.F("combined_rating"), models.F("match")
    return migrations.AddIndex("verdict", models.Index(*columns, name=name, condition=condition))


class Migration(migrations.Migration):
    dependencies = [("ratings", "0024_zones_of_imports")]
    operations = [
        migrations.AddField("standing", "places", models.IntegerField(db_default=0)),
        migrations.AddField("standing", "place_total", models.IntegerField(db_default=0)),
        migrations.CreateModel(
            "PackedVerdict",
            [
                ("pk", models.CompositePrimaryKey("scope", "ended_at", "match", blank=True, editable=False, primary_key=True, serialize=False)),
                ("scope", key_of("ratings.scope")),
                ("ended_at", ratings.models.fields.MomentField()),
                ("match", key_of("ratings.match")),
                ("combined_rating", models.IntegerField()),
                ("reasons", models.SmallIntegerField()),
                ("changes", models.TextField()),
            ],
        ),
        migrations.RunPython(pack_verdicts),
        migrations.DeleteModel("RatingChange"),
        migrations.DeleteModel("Verdict"),
        migrations.RenameModel("PackedVerdict", "Verdict"),
        top_index("top_counted", models.Q(reasons=0)),
        top_index("top_excluded", models.Q(reasons__gt=0)),
        migrations.AddIndex(
            "verdict",
            models.Index(
                fields=["scope", "ended_at", "match"],
                name="excluded_order",
                condition=models.Q(reasons__gt=0),
            ),
        ),
    ]
