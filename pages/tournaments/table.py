"""The organiser's page for one table: its result with scores, a forfeit, or a correction."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from matchmaking.tournaments.results import Ruling, WouldUndo, set_result
from matchmaking.tournaments.scoreboard import PairingRow
from matchmaking.tournaments.systems.sheet import PLAYED, Outcome
from pages.tournaments.organising import pairings_seen
from pages.tournaments.pressing import for_organisers, numbers, submit
from pages.tournaments.viewing import Viewing, side_name, tournament_at
from ratings.models.players import MAX_ID_LENGTH

_NO_RESULT = "none"


class RulingForm(forms.Form):
    def __init__(self, data: QueryDict | None, row: PairingRow, allows_draws: bool) -> None:
        super().__init__(data, label_suffix="")
        first, second = side_name(row.first), side_name(row.second)
        outcomes: dict[str, str] = {
            Outcome.FIRST: _("{name} won").format(name=first),
            Outcome.DRAW: _("They drew"),
            Outcome.SECOND: _("{name} won").format(name=second),
            Outcome.SECOND_BY_FORFEIT: _("{name} forfeited").format(name=first),
            Outcome.FIRST_BY_FORFEIT: _("{name} forfeited").format(name=second),
            Outcome.DOUBLE_FORFEIT: _("Both forfeited"),
            Outcome.BOTH_LEFT: _("Both left during the game"),
            _NO_RESULT: _("No result yet"),
        }
        if not allows_draws and row.outcome != Outcome.DRAW:
            del outcomes[Outcome.DRAW]
        if not row.outcome and not (data and data.get("outcome") == _NO_RESULT):
            del outcomes[_NO_RESULT]
        self.outcomes = outcomes
        self.fields["outcome"] = forms.ChoiceField(
            label=_("How it ended"),
            choices=list(outcomes.items()),
            initial=row.outcome,
            widget=forms.RadioSelect,
        )
        for name, side in ("first_score", first), ("second_score", second):
            label = _("Score of {name}").format(name=side)
            self.fields[name] = forms.FloatField(label=label, required=False)
        self.fields["score_text"] = forms.CharField(
            label=_("Score in words"), max_length=MAX_ID_LENGTH, required=False
        )

    def clean(self) -> None:
        given = self.cleaned_data
        if (given.get("first_score") is None) != (given.get("second_score") is None):
            self.add_error("second_score", _("Give both scores, or neither."))

    def ruling(self) -> Ruling:
        given = self.cleaned_data
        outcome = None if given["outcome"] == _NO_RESULT else Outcome(given["outcome"])
        if outcome not in PLAYED:
            return Ruling(outcome)
        scores = (given["first_score"], given["second_score"])
        return Ruling(outcome, None if None in scores else scores, given["score_text"])


@for_organisers
def show_table(request: HttpRequest, pairing: int, **address: str) -> HttpResponse:
    viewing = Viewing(tournament_at(**address), request.user)
    tournament, row = viewing.tournament, viewing.board.pairing(pairing)
    back = f"{viewing.url}?view=pairings&round={row.round}"
    if not row.second:
        return redirect(back)
    posted = request.POST if request.method == "POST" else None
    form = RulingForm(posted, row, tournament.format.rules.allow_draws)
    context: dict[str, Any] = {"row": row, "form": form, "back": back}

    def rule() -> str:
        try:
            set_result(
                tournament,
                pairing,
                form.ruling(),
                # It replaces only the outcome that its organiser was looking at.
                is_correction=bool(row.outcome) and request.POST.get("seen") == row.outcome,
                undo=numbers(request.POST.getlist("undo")),
                actor=request.user.get_username(),
                now=timezone.now(),
            )
        except WouldUndo as doubt:
            context["would_undo"] = doubt.pairings
            raise
        return back

    if response := submit(request, form, rule):
        return response
    is_latest = row.round == tournament.round and not (tournament.is_knockout or viewing.is_over)
    context |= {
        "may_remove": is_latest and not row.has_result,
        "pairings_seen": pairings_seen(tournament),
        "standing_result": row.outcome and form.outcomes.get(row.outcome),
    }
    return render(request, "pages/tournaments/table.html", viewing.context() | context)
