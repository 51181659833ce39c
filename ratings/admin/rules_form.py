"""A ruleset as a form. The engine's own validation decides what is allowed."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from ratings.admin.confirm import ReasonForm
from ratings.admin.fields import TimeField
from ratings.corrections.rules import edited, moment_of
from ratings.engine.rulebook import Rulebook
from ratings.engine.rules import Rules
from ratings.formats.typed_rules import check_effect, with_changes
from ratings.messages.doors import FormDoor
from ratings.messages.refusals import Refusal
from ratings.models.matches import KIND_CHOICES

_SPARE_ROWS = 2


class RowsWidget(forms.Widget):
    """A small table of inputs, whose value is a list of dicts. Empty rows are dropped."""

    def __init__(self, columns: dict[str, str]) -> None:
        super().__init__()
        self.columns = columns

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[dict[str, str]]:
        typed = zip_longest(*(data.getlist(f"{name}-{key}") for key in self.columns), fillvalue="")
        rows = (zip(self.columns, map(str.strip, cells), strict=True) for cells in typed)
        return [row for row in ({key: text for key, text in row if text} for row in rows) if row]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        def inputs(row: Mapping[str, Any]) -> SafeString:
            cells = (
                (name, key, "" if row.get(key) is None else row[key], label)
                for key, label in self.columns.items()
            )
            cell = '<td><input type="text" name="{}-{}" value="{}" aria-label="{}"></td>'
            return format_html_join("", cell, cells)

        rows: list[Mapping[str, Any]] = [*(value or []), *[{}] * _SPARE_ROWS]
        return format_html(
            '<table class="rows-field" id="{}"><tr>{}</tr>{}</table>',
            attrs["id"],
            format_html_join("", "<th>{}</th>", ((label,) for label in self.columns.values())),
            format_html_join("", "<tr>{}</tr>", ((inputs(row),) for row in rows)),
        )

    def id_for_label(self, id_: str) -> str:
        return ""


def _rows(label: str, help_text: str, **columns: str) -> forms.Field:
    return forms.Field(label=label, help_text=help_text, required=False, widget=RowsWidget(columns))


class RulesForm(ReasonForm):
    """Its cleaned data also holds the `values` that differ from the rules being edited."""

    system = forms.ChoiceField(
        choices=[("elo", "Elo"), ("glicko", "Glicko")],
        help_text="Glicko tracks how sure each rating is. It changes only from the beginning.",
    )
    run_by = forms.ChoiceField(
        choices=[("server", "The game's server"), ("members", "Members")],
        help_text="Who runs the games and reports their results.",
    )
    sides = forms.CharField(help_text="A number, or a range such as 2 to 8.")
    team_size = forms.CharField(help_text="Players on each side: a number or a range.")
    advantage = forms.IntegerField(help_text="Points for playing at home or moving first.")
    size_advantage = forms.IntegerField(
        required=False,
        help_text="Points that twice the players are worth. While it is empty, uneven sides do not "
        "count. The team size must be a range that holds both, such as 1 to 2.",
    )
    leaver_relief = forms.FloatField(
        help_text="From 0 to 1: the share of a loss that is spared to those whose teammate left."
    )
    start_rating = forms.IntegerField()
    divisor = forms.IntegerField(help_text="A lead of this many points expects a score of 91%.")
    k_schedule = _rows(
        "K schedule",
        "For Elo. The first row whose limits a player is under gives their K. The last has none.",
        k="K",
        under_matches="Under this many matches",
        under_rating="Under this rating",
    )
    start_deviation = forms.FloatField(help_text="For Glicko: how unsure a newcomer's rating is.")
    min_deviation = forms.FloatField(help_text="For Glicko: the surest that a rating gets.")
    drift = forms.FloatField(help_text="For Glicko: how quickly doubt grows during an absence.")
    floor = forms.IntegerField(help_text="No rating falls below this.")
    placement_matches = forms.IntegerField(help_text="Counted matches needed for a badge.")
    rank_by = forms.ChoiceField(
        choices=[("rating", "Rating"), ("strength", "Strength")],
        help_text="A strength fits all the matches at once, whatever their order. It suits players "
        "who do not improve, such as bots.",
    )
    rank_during_placement = forms.BooleanField(required=False)
    tiers = _rows(
        "Tiers", "Lowest first. Each has three divisions.", name="Name", from_rating="From"
    )
    counted_kinds = forms.MultipleChoiceField(
        choices=KIND_CHOICES, widget=forms.CheckboxSelectMultiple
    )
    rate_ai = forms.BooleanField(label="Rate matches with AIs", required=False)
    beginner_limits = _rows(
        "Beginner limits",
        "A win over an AI of this level, by a player above this rating, moves neither rating.",
        level="AI level",
        rating="Rating",
    )
    allow_draws = forms.BooleanField(label="Count draws", required=False)
    required_handicap = forms.FloatField(required=False, help_text="Empty allows any.")
    min_duration = forms.IntegerField(
        label="Minimum duration", required=False, help_text="In seconds. Empty for none."
    )
    pair_limit = forms.IntegerField(
        required=False, help_text="Counted matches that one pair may play. Empty for no limit."
    )
    pair_limit_hours = forms.IntegerField(label="…within these hours", required=False)
    season_carry = forms.DecimalField(
        help_text="1 carries the all-time rating into a season, and 0 resets it."
    )
    decay_enabled = forms.BooleanField(label="Decay idle season ratings", required=False)
    decay_grace_days = forms.IntegerField()
    decay_per_day = forms.IntegerField()
    decay_floor = forms.IntegerField()
    applies = forms.ChoiceField(
        label="Apply from",
        choices=[("now", "Now"), ("date", "The date below"), ("beginning", "The beginning")],
        help_text="Only the values that you edited change. The others keep their own dates.",
    )
    date = TimeField(required=False)

    class Media:
        css = {"all": ["rules_form.css"]}

    def __init__(self, data: Any, *, rulebook: Rulebook, base: Rules, shown: Rules) -> None:
        """It opens with `shown`, which is `base` unless a preset or an offer was chosen."""
        super().__init__(data, initial=self._initial_for(shown))
        self._rulebook, self._base, self._shown = rulebook, base, shown

    @staticmethod
    def _initial_for(rules: Rules) -> dict[str, Any]:
        limit = rules.pair_limit
        return rules.model_dump() | {
            "sides": str(rules.sides),
            "team_size": str(rules.team_size),
            "beginner_limits": [
                {"level": k, "rating": v} for k, v in rules.beginner_limits.items()
            ],
            "pair_limit": limit and limit.matches,
            "pair_limit_hours": limit.hours if limit else 24,
        }

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors.keys() - {"reason"}:
            return
        if (data["applies"] == "date") != bool(data["date"]):
            self.add_error("date", "Give a date if, and only if, the rules apply from one.")
            return
        values = {key: data[key] for key in Rules.model_fields}
        values["beginner_limits"] = {
            r.get("level"): r.get("rating") for r in data["beginner_limits"]
        }
        # The boxes are posted in their own order, which is no edit.
        if set(values["counted_kinds"]) == set(self._base.counted_kinds):
            values["counted_kinds"] = self._base.counted_kinds
        if data["pair_limit"] is not None:
            values["pair_limit"] = {
                "matches": data["pair_limit"],
                "hours": data["pair_limit_hours"],
            }
        elif data["pair_limit_hours"] not in (None, self.initial["pair_limit_hours"]):
            self.add_error("pair_limit_hours", "has no effect without a pair limit")
        try:
            rules = with_changes(self._base, values)
            data["values"] = rules.unlike(self._base)
            typed = [key for key in rules.unlike(self._shown) if key in data["values"]]
            since = timezone.now() if data["applies"] == "now" else data["date"]
            eras = self._rulebook.eras_from(moment_of(since))
            check_effect(typed, [edited(era, data["values"]) for era in eras])
        except Refusal as refusal:
            for path, message in refusal.faults:
                where = [f"row {p + 1}" if isinstance(p, int) else p for p in path[1:]]
                self.add_error(
                    str(path[0]) if path else None,
                    ": ".join([*where, FormDoor(self).word(message)]),
                )


def rule_label(key: str) -> str:
    """What the rules form calls a rule."""
    return str(RulesForm.base_fields[key].label or FormDoor().label(key))
