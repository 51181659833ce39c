"""The Rules page's calculator, which asks only for what matters under the format's rules."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext_lazy as _

from pages.layout.markup import ordinal
from ratings.engine.records import Record
from ratings.engine.rounding import nearest
from ratings.engine.rules import MAX_PARTICIPANTS, Rules
from ratings.messages.words import result_name
from ratings.predicting.contenders import Contender
from ratings.predicting.stakes import TrialStakes
from ratings.predicting.trials import Trial

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_MOST_PLACES = 9


def _rating(label: "StrOrPromise", required: bool = True) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=100_000, required=required)


def _deviation(label: "StrOrPromise") -> forms.FloatField:
    return forms.FloatField(label=label, min_value=1, max_value=1000, required=False)


class Calculator(forms.Form):
    rating = _rating(_("Your rating"))
    played = forms.IntegerField(label=_("Your counted matches"), min_value=0, max_value=10**7)
    deviation = _deviation(_("Your deviation"))
    teammates = _rating(_("Your teammates' mean rating"), required=False)
    opponent = _rating(_("Opponent's rating"))
    opponent_deviation = _deviation(_("Everyone else's deviation"))
    level = forms.IntegerField(
        label=_("Opponent's level, if an AI"), min_value=0, max_value=1000, required=False
    )
    advantage = forms.TypedChoiceField(
        label=_("Advantage"),
        choices=[("", _("Nobody's")), (0, _("Yours")), (1, _("An opponent's"))],
        coerce=int,
        empty_value=None,
        required=False,
    )

    def __init__(self, data: dict[str, Any], rules: Rules) -> None:
        super().__init__(data, label_suffix="")
        self.rules = rules
        is_glicko = rules.system == "glicko"
        matters = {
            "played": not is_glicko,
            "deviation": is_glicko,
            "opponent_deviation": is_glicko,
            "teammates": rules.team_size.most > 1,
            "level": rules.working_beginner_limits,
            "advantage": rules.advantage,
        }
        self.fields = {name: f for name, f in self.fields.items() if matters.get(name, True)}
        if not rules.is_one_against_one:
            self.fields["opponent"].label = _("Your opponents' mean rating")
        for name, label in ("sides", _("Sides")), ("team_size", _("Players on a side")):
            least, most = getattr(rules, name)
            if least < most:
                self.fields[name] = forms.IntegerField(
                    label=label, min_value=least, max_value=most, required=False
                )
        if rules.allows_uneven_sides:
            self.fields["team_size"].label = _("Players on your side")
            least, most = rules.team_size
            self.fields["their_size"] = forms.IntegerField(
                label=_("Players on each other side"),
                min_value=least,
                max_value=most,
                required=False,
            )

    def clean(self) -> None:
        given = self.cleaned_data
        given["sides"] = given.get("sides") or self.rules.sides.least
        given["team_size"] = given.get("team_size") or self.rules.team_size.least
        given["their_size"] = given.get("their_size") or given["team_size"]
        if given["team_size"] + (given["sides"] - 1) * given["their_size"] > MAX_PARTICIPANTS:
            raise forms.ValidationError(
                _("A match has at most {most} players.").format(most=MAX_PARTICIPANTS),
                code="too_many_players",
            )

    def answer(self) -> dict[str, Any] | None:
        """Each change is None if that result would not count."""
        if not self.is_valid():
            return None
        stakes = TrialStakes(self._trial())
        if (last := stakes.last_place) == 2:
            changes = {
                result_name(result): change for result, change in stakes.by_result(0).items()
            }
        else:
            places = {1 + (last - 1) * n // (_MOST_PLACES - 1) for n in range(_MOST_PLACES)}
            changes = {ordinal(place): stakes.in_place(0, place) for place in sorted(places)}
        return {"expected": stakes.expected(0), "k": stakes.k(0), "changes": changes}

    def _trial(self) -> Trial:
        given, size = self.cleaned_data, self.cleaned_data["team_size"]
        own, others = (
            nearest(100 * deviation) if (deviation := given.get(name)) else None
            for name in ("deviation", "opponent_deviation")
        )
        you = Contender(Record(given["rating"], given.get("played", 0), deviation=own))
        mates = given["rating"] if given.get("teammates") is None else given["teammates"]
        mate = Contender(Record(mates, deviation=others))
        rival = Contender(Record(given["opponent"], deviation=others), given.get("level"))
        sides = [
            [you, *[mate] * (size - 1)],
            *[[rival] * given["their_size"]] * (given["sides"] - 1),
        ]
        return Trial(self.rules, sides, 0, given.get("advantage"))
