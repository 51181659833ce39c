"""The form that creates a tournament, and changes its settings."""

from collections.abc import Mapping
from datetime import datetime
from itertools import count
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from matchmaking.tournaments.models import MAX_NAME_LENGTH, Status, System, Tournament
from matchmaking.tournaments.setup import (
    MAX_ENTRANTS,
    MAX_ROUNDS,
    change_settings,
    create_tournament,
)
from matchmaking.tournaments.systems.sheet import TieBreak
from pages.tournaments.pressing import for_organisers, submit
from pages.tournaments.standings import MEASURES
from pages.tournaments.viewing import Viewing, tournament_at
from ratings.accounts.players import ensure_player
from ratings.formats.registry import get_format
from ratings.messages.refusals import Conflict
from ratings.models import Format

_TIE_BREAKS = [f"tie_break_{number}" for number in range(1, len(TieBreak) + 1)]
_SCORING = ["win_points", "draw_points", "loss_points", "bye_points", *_TIE_BREAKS]
_LONGEST_STEM = 40
_SYSTEMS = {
    System.SWISS: gettext_lazy("Swiss: a few rounds, each against someone on a like score"),
    System.ROUND_ROBIN: gettext_lazy("Round robin: everyone plays everyone"),
    System.KNOCKOUT: gettext_lazy("Knockout: lose once and you are out"),
    System.DOUBLE_KNOCKOUT: gettext_lazy("Double knockout: lose twice and you are out"),
    System.SOCIAL: gettext_lazy("Club night: whoever is here, mixed afresh each round"),
}


def _points(label: Any, initial: int | None = None, help_text: Any = "") -> forms.FloatField:
    return forms.FloatField(
        label=label,
        initial=initial,
        required=initial is not None,
        min_value=0,
        max_value=99,
        help_text=help_text,
    )


def team_size_field(format: Format) -> forms.TypedChoiceField:
    names, sizes = {1: _("Singles"), 2: _("Doubles")}, format.rules.team_size
    choices = [
        (size, names.get(size) or _("{count} a side").format(count=size))
        for size in range(sizes.least, sizes.most + 1)
    ]
    return forms.TypedChoiceField(label=_("Played as"), choices=choices, coerce=int)


def courts_field() -> forms.IntegerField:
    return forms.IntegerField(
        label=gettext_lazy("Tables or courts"),
        help_text=gettext_lazy("Leave it empty if there are enough for everyone."),
        required=False,
        min_value=1,
        max_value=MAX_ENTRANTS,
    )


class SettingsForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME_LENGTH)
    system = forms.ChoiceField(
        label=gettext_lazy("System"),
        choices=list(_SYSTEMS.items()),
        initial=System.SWISS,
        widget=forms.RadioSelect,
    )
    team_size = forms.Field()  # Its choices depend on the format.
    rounds = forms.IntegerField(
        label=gettext_lazy("Rounds"),
        help_text=gettext_lazy(
            "Left empty, a Swiss has enough to find a winner, and a club night goes on until "
            "you end it."
        ),
        required=False,
        min_value=1,
        max_value=MAX_ROUNDS,
    )
    courts = courts_field()
    cycles = forms.IntegerField(
        label=gettext_lazy("Times that each two meet"), initial=1, min_value=1, max_value=2
    )
    best_of = forms.IntegerField(
        label=gettext_lazy("Best of"), initial=1, min_value=1, max_value=99
    )
    third_place = forms.BooleanField(label=gettext_lazy("Play for third place"), required=False)
    starts_at = forms.DateTimeField(
        label=gettext_lazy("When it starts"),
        help_text=gettext_lazy("This is only shown. You start it yourself."),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
    )
    sign_up = forms.BooleanField(
        label=gettext_lazy("Members can sign up"), initial=True, required=False
    )
    check_in = forms.BooleanField(label=gettext_lazy("Entrants must check in"), required=False)
    win_points = _points(gettext_lazy("Points for a win"), 1)
    draw_points = _points(
        gettext_lazy("Points for a draw"), help_text=gettext_lazy("Left empty, it is halfway.")
    )
    loss_points = _points(gettext_lazy("Points for a loss"), 0)
    bye_points = _points(
        gettext_lazy("Points for a requested bye"),
        help_text=gettext_lazy("Left empty, it scores as a draw."),
    )

    def __init__(
        self, data: QueryDict | None, format: Format, tournament: Tournament | None = None
    ) -> None:
        super().__init__(data, label_suffix="")
        self.fields["team_size"] = team_size_field(format)
        choices = [("", "—"), *((one.value, MEASURES[one].name) for one in TieBreak)]
        for number, name in enumerate(_TIE_BREAKS, 1):
            label = _("Tie-break {number}").format(number=number)
            self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)
        if format.rules.team_size.least == format.rules.team_size.most:
            del self.fields["team_size"]
        if tournament:
            self._start_from(tournament)

    def _start_from(self, tournament: Tournament) -> None:
        self.initial = {name: getattr(tournament, name, None) for name in self.fields}
        self.initial |= zip(_TIE_BREAKS, tournament.tie_breaks, strict=False)
        if tournament.status != Status.REGISTERING:
            for name in "system", "cycles", "best_of", "third_place":
                del self.fields[name]
        # The form carries what it showed, so one that was left open undoes no newer change.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in _SCORING]

    def scoring_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in _SCORING]

    def values(self, names: list[str]) -> dict[str, Any]:
        given = self.cleaned_data
        values = {name: given[name] for name in names if name not in _TIE_BREAKS}
        if set(names) & set(_TIE_BREAKS):
            values["tie_breaks"] = [given[name] for name in _TIE_BREAKS if given[name]] or None
        return values


@for_organisers
def new_tournament(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found = get_format(game, format)
    form = SettingsForm(request.POST if request.method == "POST" else None, found)

    def create() -> str:
        values, user = form.values(list(form.fields)), request.user
        assert isinstance(user, User)
        made = create_named(found, values, slugify(values["name"]), user, timezone.now())
        return f"{made.get_absolute_url()}organise/"

    context = {"format": found, "form": form}
    return submit(request, form, create) or render(request, "pages/tournaments/new.html", context)


@for_organisers
def edit_tournament(request: HttpRequest, **address: str) -> HttpResponse:
    tournament = tournament_at(**address)
    posted = request.POST if request.method == "POST" else None
    form = SettingsForm(posted, tournament.format, tournament)

    def change() -> str:
        changes, actor = form.values(form.changed_data), request.user.get_username()
        change_settings(tournament, changes, actor=actor, now=timezone.now())
        return f"{tournament.get_absolute_url()}organise/"

    if response := submit(request, form, change):
        return response
    context = Viewing(tournament, request.user).context("organise") | {"form": form}
    return render(request, "pages/tournaments/settings.html", context)


def create_named(
    format: Format, values: Mapping[str, Any], stem: str, user: User, now: datetime
) -> Tournament:
    """Under the first free ID of this stem, unless just such a one is still taking entries."""
    stem, organiser = stem[:_LONGEST_STEM] or "tournament", ensure_player(user)
    begun = format.tournaments.filter(slug__startswith=stem).exclude(status=Status.REGISTERING)
    taken, numbers = set(begun.values_list("slug", flat=True)), count(2)
    slug = stem
    while True:
        try:
            if slug not in taken:
                return create_tournament(
                    format=format,
                    values={**values, "id": slug},
                    organiser=organiser,
                    actor=user.username,
                    now=now,
                )[0]
        except Conflict as refusal:
            if refusal.message.code != "tournament_id_taken":
                raise
        slug = f"{stem}-{next(numbers)}"
