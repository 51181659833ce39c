"""Rules: today's ruleset, the changes before and after it, and a calculator."""

from datetime import datetime
from itertools import groupby, pairwise
from math import sqrt
from operator import attrgetter
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.layout.addresses import time_asked
from pages.rules.calculator import Calculator
from pages.rules.sentences import describe_rules, sentences_only_in
from ratings.accounts.players import viewing_player
from ratings.engine.moments import to_datetime, to_moment
from ratings.engine.records import Record
from ratings.engine.rules import Rules
from ratings.engine.systems import system_of
from ratings.engine.tiers import Badges
from ratings.formats.registry import get_format
from ratings.messages.words import decimal
from ratings.predicting.contenders import contenders_in


class RuleChange(NamedTuple):
    starts_at: datetime
    added: list[str]
    removed: list[str]


@require_safe
def show_rules(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now = get_format(game, format), timezone.now()
    asked, player = time_asked(request, "at"), viewing_player(request)
    rules = found.rulebook.at(to_moment(asked or now))
    own = Record(rules.start_rating)
    if player:
        own = contenders_in(found, [player.external_id], "player")[0].record
    changes = [
        RuleChange(
            to_datetime(new.starts),
            added=sentences_only_in(new.rules, old.rules),
            removed=sentences_only_in(old.rules, new.rules),
        )
        for old, new in pairwise(found.rulebook.eras)
    ]
    tiers = groupby(Badges(rules).divisions, attrgetter("level"))
    context = {
        "format": found,
        "rules": rules,
        "topics": describe_rules(rules),
        "tiers": [list(divisions) for _, divisions in tiers][::-1],
        "coming": [change for change in changes if change.starts_at > now],
        "past": [change for change in changes if change.starts_at <= now][::-1],
        "calculator": Calculator(_defaults(own, rules, now) | request.GET.dict(), rules),
        "as_of": asked if rules != found.rules else None,
    }
    return render(request, "pages/rules/page.html", context)


def _defaults(own: Record, rules: Rules, now: datetime) -> dict[str, Any]:
    """The calculator's first values: a match against others of the player's own rating."""
    [variance] = system_of(rules).variances([own], to_moment(now))
    deviation = decimal(round(sqrt(variance), 2))
    return {
        **dict.fromkeys(["rating", "teammates", "opponent"], own.rating),
        **dict.fromkeys(["deviation", "opponent_deviation"], deviation),
        "played": own.played,
        "sides": rules.sides.least,
        **dict.fromkeys(["team_size", "their_size"], rules.team_size.least),
    }
