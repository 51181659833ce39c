"""What the first run asks besides an account: the site's own settings, and a ladder."""

from datetime import datetime
from typing import Any, NamedTuple

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.utils.text import format_lazy, slugify
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from matchmaking.queue.configuring import configure_queue
from ratings.accounts.players import ensure_player
from ratings.admin.site_settings import TimeZoneField
from ratings.engine.presets import PRESETS
from ratings.engine.rules import Rules, Span
from ratings.engine.vocabulary import Kind
from ratings.formats.registry import MAX_NAME_LENGTH, check_name, create_format
from ratings.formats.typed_rules import with_changes
from ratings.models import Format, Game, SiteSettings
from ratings.site.ladder_links import Purpose, share
from ratings.site.site_settings import MAX_NAME_LENGTH as MAX_SITE_NAME_LENGTH
from ratings.site.site_settings import configure_site


class ShapeChoice(NamedTuple):
    """`name` becomes the ladder's, and `label` is what the form offers."""

    name: Any
    label: Any
    rules: dict[str, Any]


_TEAM_SIZES = Span(2, 11)
_SHAPES = {
    "singles": ShapeChoice(_("Singles"), _("Singles: one against one"), {}),
    "doubles": ShapeChoice(_("Doubles"), _("Doubles: two against two"), {"team_size": 2}),
    "teams": ShapeChoice(
        _("Teams"),
        format_lazy(_("Teams: two equal sides of {least} to {most}"), **_TEAM_SIZES._asdict()),
        {"team_size": _TEAM_SIZES},
    ),
    "free-for-all": ShapeChoice(
        _("Free-for-all"), _("Free-for-all: 2 to 16 players, each for a place"), {"sides": [2, 16]}
    ),
}
_REPORTERS = {
    "members": _("The players, from their phones"),
    "server": _("A game server, by the API"),
}
_PRESETS = {
    "club": _("Club: finds a newcomer's level quickly, and ranks them after five games."),
    "tiered": _("Tiered: players climb from Bronze to Grandmaster, after ten placement games."),
    "skill": _(
        "Skill: chess-style Elo that steadies with experience, and rates games against AIs."
    ),
    "community": _(
        "Community: quick Elo with no draws, a daily limit for each pair, and a fresh "
        "start each season."
    ),
    "arena": _("Arena: for bots, whose strength does not change between games."),
}


def _one_of(label: Any, choices: dict[str, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label,
        choices=list(choices.items()),
        initial=next(iter(choices)),
        widget=forms.RadioSelect,
        required=False,
    )


class SiteForm(forms.Form):
    """Whatever is left empty stays as it is."""

    name = forms.CharField(label=_("Site name"), max_length=MAX_SITE_NAME_LENGTH, required=False)
    visibility = _one_of(_("Who may see it"), dict(SiteSettings.Visibility.choices))
    time_zone = TimeZoneField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.TIME_ZONE_IS_SET:
            del self.fields["time_zone"]


class LadderForm(forms.Form):
    game = forms.CharField(
        label=_("What is played"),
        max_length=MAX_NAME_LENGTH,
        required=False,
        help_text=_("Such as Table tennis. Leave it empty to add ladders later, in admin."),
    )
    shape = _one_of(_("In what shape"), {k: s.label for k, s in _SHAPES.items()})
    queue_size = forms.IntegerField(
        label=_("For Teams, players a side in the queue"),
        min_value=_TEAM_SIZES.least,
        max_value=_TEAM_SIZES.most,
        initial=_TEAM_SIZES.least,
        required=False,
        help_text=_("The queue waits for this many. Games of any size can be recorded."),
    )
    reporter = _one_of(_("Who reports results"), _REPORTERS)
    preset = _one_of(_("How it is rated"), _PRESETS)

    def clean(self) -> dict[str, Any]:
        return {name: self.cleaned_data.get(name) or f.initial for name, f in self.fields.items()}


def set_up_site(
    *, organiser: User, site: dict[str, Any], ladder: dict[str, Any], now: datetime
) -> Format | None:
    """Returns the first ladder, if one was asked for. Call it in a transaction."""
    actor = organiser.username
    given = {key: value for key, value in site.items() if value}
    configure_site(actor=actor, now=now, language=get_language(), **given)
    if not ladder["game"]:
        return None
    check_name(ladder["game"])
    shape, members_report = _SHAPES[ladder["shape"]], ladder["reporter"] == "members"
    rules = with_changes(PRESETS[ladder["preset"]], shape.rules)
    slug = slugify(ladder["game"])[:50].strip("-") or "game"
    Game.objects.get_or_create(slug=slug, defaults={"name": ladder["game"]})
    format = create_format(
        game=slug,
        slug=ladder["shape"],
        name=str(shape.name),
        rules=_for_members(rules) if members_report else rules,
        now=now,
    )
    if rules.team_size == _TEAM_SIZES:  # Otherwise the queue would wait for the largest teams.
        size, reason = ladder["queue_size"], "The first run."
        configure_queue(format, team_size=size, actor=actor, reason=reason, now=now)
    share(format, Purpose.INVITATION, actor=actor, now=now)
    ensure_player(organiser)
    return format


def _for_members(rules: Rules) -> Rules:
    """The matches that members record are `custom`, and nobody times them."""
    kinds = list(dict.fromkeys([*rules.counted_kinds, Kind.CUSTOM]))
    return with_changes(rules, {"run_by": "members", "counted_kinds": kinds, "min_duration": None})
