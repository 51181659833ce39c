from typing import Annotated, Any, NotRequired, Self

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from ratings.api.auth import actor_of, key_that_can, own_format
from ratings.api.fail_fast import FAIL_FAST
from ratings.api.matches import MAX_BATCH, paths_under
from ratings.api.responses import FORMAT, PROBLEMS, respond
from ratings.corrections.fixing import fix_match, preview_fix
from ratings.corrections.impact import Impact
from ratings.corrections.introductions import player_in
from ratings.corrections.schema import MatchChanges, StartingItem
from ratings.corrections.starting import preview_starting_ratings, set_starting_ratings
from ratings.corrections.voiding import finished_match, preview_void, select_matches, void_matches
from ratings.journal.audit import MAX_REASON_LENGTH
from ratings.matches.schema import Input, Text
from ratings.messages.message import Invalid, Named
from ratings.models import Format
from ratings.models.site_lease import current_site
from ratings.players.identities import get_player
from ratings.settling.settle import settle_if_quick

router = Router(tags=["Corrections"], auth=key_that_can("correct"))


class Correction(Input):
    reason: str = Field(
        min_length=1, max_length=MAX_REASON_LENGTH, description="For the audit log."
    )
    preview: bool = Field(False, description="Say what would move, and change nothing.")


class Selection(Correction):
    matches: list[Text] | None = Field(None, min_length=1, max_length=MAX_BATCH)
    player: Text | None = Field(None, description="Selects all their matches in the format.")

    @model_validator(mode="after")
    def _selects_one_way(self) -> Self:
        if (self.matches is None) == (self.player is None):
            raise Invalid(
                "matches_or_player",
                "give either `{matches}` or `{player}`",
                matches=Named("matches"),
                player=Named("player"),
            )
        return self


class MatchFix(Correction, MatchChanges):
    match: Text


class StartingRatings(Correction):
    items: list[Annotated[StartingItem, FAIL_FAST]] = Field(min_length=1, max_length=MAX_BATCH)
    reason: str = Field("Set by the game's server.", min_length=1, max_length=MAX_REASON_LENGTH)


class RatingsSet(TypedDict):
    changed: int


class MoverView(TypedDict):
    player: str
    scope: str
    before: int | None
    after: int | None


class Preview(TypedDict):
    ratings_moved: int
    movers: list[MoverView]


class Applied(TypedDict):
    """A restore also says which causes it `lifted`, and how many matches others hold void."""

    matches_changed: int
    lifted: NotRequired[list[str]]
    still_void: NotRequired[int]


_ANSWERS = {200: Applied | Preview, 202: Applied, **PROBLEMS}


@router.post(f"{FORMAT}/corrections/void", response=_ANSWERS)
def void(request: HttpRequest, game: str, format: str, selection: Selection) -> HttpResponse:
    """Void matches and recompute every rating. 202 means that a worker is still recomputing."""
    return _set_void(request, own_format(request, game, format), selection, voided=True)


@router.post(f"{FORMAT}/corrections/restore", response=_ANSWERS)
def restore(request: HttpRequest, game: str, format: str, selection: Selection) -> HttpResponse:
    """Restore matches. By `player`, it lifts only the void of all that player's matches."""
    return _set_void(request, own_format(request, game, format), selection, voided=False)


@router.post(f"{FORMAT}/corrections/fix", response=_ANSWERS)
def fix(request: HttpRequest, game: str, format: str, wanted: MatchFix) -> HttpResponse:
    """Fix a match's players, results, places, teams, scores, time or details."""
    ladder, now = own_format(request, game, format), timezone.now()
    match = finished_match(ladder, wanted.match)
    for external_id in (wanted.players or {}).values():
        player_in(ladder.game, external_id, is_private=current_site().is_private)
    fix = wanted.fix_for(match)
    if wanted.preview:
        return _previewed(preview_fix(match=match, fix=fix, now=now))
    changed = fix_match(
        match=match, fix=fix, actor=actor_of(request), reason=wanted.reason, now=now
    )
    return _applied(ladder, int(changed))


@router.post(
    f"{FORMAT}/starting-ratings", response={200: RatingsSet | Preview, 202: RatingsSet, **PROBLEMS}
)
def set_starts(
    request: HttpRequest, game: str, format: str, wanted: StartingRatings
) -> HttpResponse:
    """Set the ratings from which up to 1,000 players start, and recompute any that follow."""
    ladder, now = own_format(request, game, format), timezone.now()
    with paths_under("items"):
        if wanted.preview:
            return _previewed(preview_starting_ratings(format=ladder, items=wanted.items, now=now))
        changed = set_starting_ratings(
            format=ladder,
            items=wanted.items,
            actor=actor_of(request),
            reason=wanted.reason,
            now=now,
        )
    return respond({"changed": changed}, 200 if settle_if_quick(ladder, now) else 202)


def _set_void(
    request: HttpRequest, format: Format, chosen: Selection, voided: bool
) -> HttpResponse:
    now = timezone.now()
    player = get_player(chosen.player) if chosen.player else None
    match_ids = select_matches(format, chosen.matches or [], player)
    subject: dict[str, Any] = {"match_ids": match_ids, "voided": voided, "because_of": player}
    if chosen.preview:
        return _previewed(preview_void(format=format, **subject, now=now))
    done = void_matches(
        format=format, **subject, actor=actor_of(request), reason=chosen.reason, now=now
    )
    more = {} if voided else {"lifted": done.lifted, "still_void": done.still_void}
    return _applied(format, done.changed, **more)


def _previewed(impact: Impact) -> HttpResponse:
    movers = [
        {"player": m.player.external_id, "scope": m.scope, "before": m.before, "after": m.after}
        for m in impact.movers
    ]
    return respond({"ratings_moved": impact.ratings_moved, "movers": movers})


def _applied(format: Format, changed: int, **more: Any) -> HttpResponse:
    settled = settle_if_quick(format, timezone.now())
    return respond({"matches_changed": changed, **more}, 200 if settled else 202)
