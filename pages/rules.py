"""Rules: today's ruleset, the changes before and after it, and a calculator."""

from datetime import datetime
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from pages.parts.wording import describe_rules, sentences_only_in
from ratings.accounts.players import viewing_player
from ratings.engine.eligibility import Conditions
from ratings.engine.fold import Ladder
from ratings.engine.moments import BEGINNING, to_datetime
from ratings.engine.records import ChangeFields, Played, Record
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.engine.sides import Seat
from ratings.engine.systems.elo import expected_score
from ratings.engine.tiers import Badges
from ratings.engine.vocabulary import Result
from ratings.formats import get_format
from ratings.models import Standing

_ENDINGS = {Result.WIN: Result.LOSS, Result.DRAW: Result.DRAW, Result.LOSS: Result.WIN}


class RuleChange(NamedTuple):
    starts_at: datetime
    added: list[str]
    removed: list[str]


class Calculator(forms.Form):
    rating = forms.IntegerField(label="Your rating", min_value=0, max_value=100_000)
    played = forms.IntegerField(label="Your counted matches", min_value=0, max_value=10**7)
    opponent = forms.IntegerField(label="Opponent's rating", min_value=0, max_value=100_000)
    level = forms.IntegerField(
        label="Opponent's level, if an AI", min_value=0, max_value=1000, required=False
    )

    def __init__(self, data: dict[str, Any], rules: Rules) -> None:
        super().__init__(data, label_suffix="")
        self.rules = rules
        if not (rules.rate_ai and rules.beginner_limits):
            del self.fields["level"]

    def answer(self) -> dict[str, Any] | None:
        if not self.is_valid():
            return None
        rating, opponent = self.cleaned_data["rating"], self.cleaned_data["opponent"]
        return {
            "expected": float(expected_score(opponent - rating, self.rules.divisor)),
            "k": self.rules.k_step(self.cleaned_data["played"], rating).k,
            "changes": {result: self._change(result) for result in _ENDINGS},
        }

    def _change(self, result: Result) -> int | None:
        """Plays the match through the real fold. None if it would not count."""
        rules, given = self.rules, self.cleaned_data
        ladder = Ladder(Rulebook([(BEGINNING, rules)]), 0, [])
        ladder.records[0] = {
            1: Record(given["rating"], given["played"]),
            2: Record(given["opponent"]),
        }
        handicap = 1 if rules.required_handicap is None else rules.required_handicap
        seats = (Seat(result, handicap), Seat(_ENDINGS[result], handicap, given.get("level")))
        conditions = Conditions(rules.counted_kinds[0], False, seats)
        outcome = ladder.play([Played(0, 0, None, (1, 2), conditions)])
        for change in map(ChangeFields._make, outcome.changes):
            return change.rating_after - change.rating_before
        return None


@require_safe
def show_rules(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now = get_format(game, format), timezone.now()
    rules, player = found.rules, viewing_player(request)
    all_time = Standing.objects.filter(scope=found.all_time_id)
    own = all_time.filter(player=player).first() if player else None
    rating, played = (own.rating, own.played) if own else (rules.start_rating, 0)
    defaults = {"rating": rating, "played": played, "opponent": rating}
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
        "calculator": Calculator(defaults | request.GET.dict(), rules),
    }
    return render(request, "pages/rules.html", context)
