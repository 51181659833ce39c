"""The way into tonight's club night. With none, organisers start one and others get line-ups."""

from datetime import datetime, timedelta

from django import forms
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import dateformat, timezone
from django.utils.translation import gettext as _

from matchmaking.tournaments.models import Status, System, Tournament
from matchmaking.tournaments.organisers import check_organiser, may_organise
from pages.tournaments.lineups import show_lineups
from pages.tournaments.people import chosen_players, enter_players, offered_players
from pages.tournaments.pressing import submit, takes_forms
from pages.tournaments.settings import courts_field, create_named, team_size_field
from ratings import db
from ratings.formats.registry import get_format
from ratings.models import Format

#: A night that nobody ended is no longer tonight's after this long.
NIGHT_LASTS = timedelta(hours=12)


class NightForm(forms.Form):
    courts = courts_field()

    def __init__(self, data: QueryDict | None, format: Format) -> None:
        """It starts from the last night's settings."""
        nights = format.tournaments.filter(system=System.SOCIAL).order_by("-pk")
        last = nights.values("courts", "team_size").first()
        super().__init__(data, label_suffix="", initial=dict(last or {}))
        if format.rules.team_size.least < format.rules.team_size.most:
            self.fields["team_size"] = team_size_field(format)


@takes_forms
def show_club_night(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now, user = get_format(game, format), timezone.now(), request.user
    posted = request.POST if request.method == "POST" else None
    if posted is None:
        asks_for_teams = "player" in request.GET or "find" in request.GET
        if not asks_for_teams and (night := _tonight(found, now)):
            return redirect(night)
        if asks_for_teams or found.rules.sides.least > 2 or not may_organise(user):
            return show_lineups(request, found)
    form, ticked = NightForm(posted, found), request.POST.getlist("player")
    if posted is not None:
        if not isinstance(user, User):
            return redirect_to_login(request.path)
        check_organiser(user)
        if response := submit(request, form, lambda: _start(found, form, ticked, user, now)):
            return response
    offered = offered_players(found, including=ticked)
    context = {"format": found, "form": form, "ticked": ticked, "offered": offered}
    return render(request, "pages/tournaments/club_night.html", context)


def _tonight(format: Format, now: datetime) -> Tournament | None:
    nights = format.tournaments.filter(system=System.SOCIAL).exclude(status=Status.FINISHED)
    for night in nights.order_by("-pk"):
        if abs(now - (night.started_at or night.starts_at or night.created_at)) < NIGHT_LASTS:
            return night
    return None


def _start(format: Format, form: NightForm, ticked: list[str], user: User, now: datetime) -> str:
    """If another organiser has just started the night, these people join that one."""
    today = timezone.localdate(now)
    name = _("Club night, {date}").format(date=dateformat.format(today, _("j F Y")))
    values = {"name": name, "system": System.SOCIAL, **form.cleaned_data}
    with db.lock("club-night"), transaction.atomic():
        night = _tonight(format, now) or create_named(format, values, f"night-{today}", user, now)
        enter_players(night, chosen_players(ticked), now=now)
    return f"{night.get_absolute_url()}organise/"
