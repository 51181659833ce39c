"""Matches that were not 1v1 gain the reasons that were looked for only between two players."""

import json
from itertools import groupby
from operator import itemgetter

from django.db import migrations
from django.db.models import BigIntegerField, ExpressionWrapper, F

NOT_1V1, SELF_PLAY, DRAW, BOTH_ABANDONED = 2, 4, 32, 64


def judge_again(apps, schema_editor):
    verdicts = apps.get_model("ratings", "Verdict").objects
    moment = ExpressionWrapper(F("ended_at"), BigIntegerField())
    for format in apps.get_model("ratings", "Format").objects.all():
        eras = json.loads(format.rule_history)
        excluded = verdicts.filter(format=format, counted=False).alias(odd=F("reasons").bitand(NOT_1V1))
        seats = apps.get_model("ratings", "Participant").objects.filter(
            match__in=excluded.filter(odd=NOT_1V1).values("match")
        )
        rows = list(seats.order_by("match_id").values_list("match", moment, "player", "result"))
        for (match_id, ended_at), group in groupby(rows, itemgetter(0, 1)):
            _, _, players, results = zip(*group)
            rules = [rules for starts, rules in eras if starts <= ended_at][-1]
            all_left = set(results) == {"abandoned"}
            all_tied = len(results) > 1 and len(set(results)) == 1 and not all_left
            gained = (
                SELF_PLAY * (len(set(players)) < len(players))
                + BOTH_ABANDONED * all_left
                + DRAW * (all_tied and not rules["allow_draws"])
            )
            if gained:
                verdicts.filter(match=match_id).update(reasons=F("reasons").bitor(gained))


class Migration(migrations.Migration):
    dependencies = [("ratings", "0004_sides_and_deviations")]
    operations = [migrations.RunPython(judge_again)]
