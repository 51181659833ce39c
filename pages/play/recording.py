"""The Record page: name who played, see the stakes, and say how it ended."""

import secrets
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from matchmaking.conduct.bans import ban_on
from matchmaking.inbox.telling import dismiss_confirmations
from matchmaking.models import QueueSettings
from matchmaking.reporting import people
from matchmaking.reporting.endings import OUTCOMES
from matchmaking.reporting.recording import PlayedMatch, record_match
from matchmaking.reporting.repeats import PerhapsRecorded, Seen
from matchmaking.reporting.reports import MAX_OBJECTION_LENGTH
from pages.accounts.double_clicks import once_per_tap
from pages.play.chosen_sides import Sheet
from pages.play.recorded_matches import recorded_matches, summary_of
from ratings.accounts.players import ensure_player
from ratings.formats.registry import get_format
from ratings.matches.schema import YEARS, read_time
from ratings.messages.doors import FormDoor
from ratings.messages.message import Fault, Joined, Message
from ratings.messages.refusals import Refusal
from ratings.models.players import MAX_ID_LENGTH


class ResultForm(forms.Form):
    """With two sides, a button says how the first side did. With more, each gets a place."""

    token = forms.CharField(widget=forms.HiddenInput, initial=secrets.token_hex, max_length=64)
    score_text = forms.CharField(
        label=gettext_lazy("Score in words"), max_length=MAX_ID_LENGTH, required=False
    )
    ended_at = forms.DateTimeField(
        label=gettext_lazy("When it ended"),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
    )

    def __init__(self, data: QueryDict | None, sheet: Sheet) -> None:
        super().__init__(data, label_suffix="")
        self.sheet, count = sheet, len(sheet.sides)
        for n, name in enumerate(sheet.side_names):
            self.fields[f"score{n}"] = forms.FloatField(
                label=_("Score of {name}").format(name=name), required=False
            )
            if count > 2:
                self.fields[f"place{n}"] = forms.IntegerField(
                    label=_("Place of {name}").format(name=name),
                    min_value=1,
                    max_value=count,
                    initial=n + 1,
                )
        if count == 2:
            self.fields["claim"] = forms.ChoiceField(
                label=_("Who won"), choices=[(outcome, outcome) for outcome in OUTCOMES]
            )
        if sheet.format.rules.min_duration:
            self.fields["minutes"] = forms.IntegerField(
                label=_("Minutes played"), min_value=0, max_value=100_000
            )

    def clean_ended_at(self) -> datetime | None:
        try:
            return self.cleaned_data["ended_at"] and read_time(self.cleaned_data["ended_at"])
        except ValueError:
            sentence = _("It must be in a year from {first} to {last}.")
            raise forms.ValidationError(sentence.format(first=YEARS[0], last=YEARS[-1])) from None

    def figures(self) -> list[forms.BoundField]:
        return [field for field in self if isinstance(field.field, forms.IntegerField)]

    def played_match(self) -> PlayedMatch:
        if not self.is_valid():
            faults = [
                Fault((field.name,), Message("record_form_error", "{error}", error=error))
                for field in self
                for error in field.errors
            ]
            raise Refusal("record_form_errors", "{faults}", faults=Joined(faults, " "))
        data, numbers = self.cleaned_data, range(len(self.sheet.sides))
        return PlayedMatch(
            sides=self.sheet.rosters,
            places=OUTCOMES[data["claim"]]
            if "claim" in data
            else [data[f"place{n}"] for n in numbers],
            scores=[data[f"score{n}"] for n in numbers],
            score_text=data["score_text"],
            ended_at=data["ended_at"],
            duration=timedelta(minutes=data["minutes"]) if "minutes" in data else None,
            advantage=self.sheet.advantage,
            substitutions=self.sheet.substitutions,
        )


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def record(request: HttpRequest, game: str, format: str) -> HttpResponse:
    found, now, user = get_format(game, format), timezone.now(), request.user
    context: dict[str, Any] = {"format": found}
    if not isinstance(user, User):
        if request.method == "POST":
            return redirect_to_login(request.get_full_path())
        return render(request, "pages/play/recording/page.html", context)
    player = ensure_player(user)
    sheet = Sheet(found, player, people.keeps_score(user), request.GET, now)
    form = ResultForm(request.POST if "token" in request.POST else None, sheet)
    if request.method == "POST":
        try:
            query = once_per_tap(request, lambda: _act(request, user, sheet, form, now))
            return redirect(request.path + query)
        except PerhapsRecorded as doubt:
            typed = [(name, request.POST.get(name, "")) for name in form.fields]
            typed += [("other_than", match_id) for match_id in request.POST.getlist("other_than")]
            context |= {"twins": list(map(summary_of, doubt.meetings)), "typed": typed}
            return render(request, "pages/play/recording/twin.html", context)
        except Refusal as refusal:
            messages.error(request, FormDoor(form).word(refusal.message))
    just, is_blank = request.GET.get("recorded", ""), not request.GET.keys() - {"recorded"}
    shown = recorded_matches(found, player, now, just, every=True) if is_blank else []
    first = [one for one in shown if one["is_urgent"] or one["match"]["id"] == just]
    context |= {
        "sheet": sheet,
        "form": form,
        "recorded_matches": first,
        "earlier": [one for one in shown if one not in first],
        "ban": ban_on(found.game_id, player.pk, now),
        "settings": QueueSettings.of(found),
        "max_objection": MAX_OBJECTION_LENGTH,
        "scorekeepers": people.scorekeepers() if people.may_appoint(user) else None,
    }
    return render(request, "pages/play/recording/page.html", context)


def _act(request: HttpRequest, user: User, sheet: Sheet, form: ResultForm, now: datetime) -> str:
    """Does what the form asks, and returns the query string of the page to show next."""
    posted = request.POST
    if "guest" in posted:
        guest = people.add_guest(format=sheet.format, user=user, name=posted["guest"], now=now)
        return sheet.query_with(guest)
    if username := posted.get("appoint") or posted.get("unappoint"):
        appointed = "appoint" in posted
        people.appoint_scorekeeper(user=user, username=username, appointed=appointed, now=now)
        said = _("{name} is now a scorekeeper.") if appointed else _("{name} is not a scorekeeper.")
        messages.success(request, said.format(name=username))
        return ""
    if not form.is_bound or sheet.filling is not None:
        raise Refusal("sides_not_chosen", _("Choose everyone who played, then say how it ended."))
    match_id = record_match(
        format=sheet.format,
        user=user,
        played=form.played_match(),
        token=posted["token"],
        now=now,
        same_as=posted.get("same_as", ""),
        other_than=posted.getlist("other_than"),
        seen=Seen.read(request.GET.get("again", "")),
    )
    dismiss_confirmations(format=sheet.format, player=sheet.player)
    return "?" + urlencode({"recorded": match_id})
