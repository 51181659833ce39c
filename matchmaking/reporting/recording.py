"""Recording a match that the queue did not make. From then on it is a report like any other."""

import hashlib
from collections.abc import Container, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from matchmaking.challenges.reading import challenges_met_by
from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import Challenge, PlayerReport, QueueSettings
from matchmaking.reporting.endings import SeatEnding, ending_by_places, sides_from
from matchmaking.reporting.people import keeps_score, nameable_players
from matchmaking.reporting.repeats import Seen, ask_about, recent_meetings
from matchmaking.reporting.reports import (
    MAX_OBJECTION_LENGTH,
    check_members_report,
    confirm_report,
    dispute_report,
    is_disputable,
)
from matchmaking.reporting.steps import file_report, hold_players, holding, report_of
from matchmaking.reporting.wording import other_result
from ratings import db
from ratings.accounts.players import ensure_player
from ratings.engine.moments import to_moment
from ratings.engine.sides import Seat
from ratings.engine.vocabulary import Kind
from ratings.fixtures.opening import open_fixture
from ratings.fixtures.states import no_longer_open
from ratings.matches.meetings import Meeting, as_endings, places_of
from ratings.matches.scores import Scored, first_upset, text_contradicts
from ratings.messages.refusals import Conflict, Forbidden, Refusal
from ratings.models import Format, Player
from ratings.models.fixtures import Cancellation, FixtureSeat, Origin, State
from ratings.predicting.predictions import check_even_enough, shape_in_words
from ratings.settling.settle import settle_if_quick

#: Neither limit binds a scorekeeper.
MOST_PER_HOUR, LONGEST_AGO = 20, timedelta(days=7)
_BLAMELESS = (Cancellation.CALLED_OFF, Cancellation.TIMED_OUT, Cancellation.SERVER)


class Substitution(NamedTuple):
    substitute: Player
    starter: Player
    part: float  # the substitute's share of the match. The starter played the rest.

    @property
    def parts(self) -> dict[Player, float]:
        return {self.substitute: self.part, self.starter: round(1 - self.part, 9)}


class PlayedMatch(NamedTuple):
    sides: Sequence[Sequence[Player]]
    places: Sequence[int]  # by side, like the scores
    scores: Sequence[float | None] = ()
    score_text: str = ""
    ended_at: datetime | None = None
    duration: timedelta | None = None
    advantage: int | None = None  # the index of the side that had it
    substitutions: Sequence[Substitution] = ()  # of players who are in `sides`

    @property
    def starters(self) -> list[int]:
        """How many each side had."""
        substitutes = {one.substitute for one in self.substitutions}
        return [sum(player not in substitutes for player in side) for side in self.sides]

    @property
    def players(self) -> list[Player]:
        return list(chain(*self.sides))

    @property
    def _side_by_seat(self) -> list[int]:
        return [number for number, side in enumerate(self.sides) for _player in side]

    @property
    def teams(self) -> list[str | None]:
        """By seat. They are named 1, 2 and so on, unless everyone plays alone."""
        has_teams = len(self.players) > len(self.sides)
        return [str(side + 1) if has_teams else None for side in self._side_by_seat]

    @property
    def ending(self) -> list[SeatEnding]:
        ending = ending_by_places(sides_from(self.teams), self.places)
        return [
            one._replace(score=self.scores[side] if self.scores else None)
            for side, one in zip(self._side_by_seat, ending, strict=True)
        ]

    @property
    def seats(self) -> list[Seat]:
        return [
            Seat(one.result, team=team, place=one.place)
            for team, one in zip(self.teams, self.ending, strict=True)
        ]


def record_match(
    *,
    format: Format,
    user: User,
    played: PlayedMatch,
    token: str,
    now: datetime,
    same_as: str = "",
    other_than: Container[str] = (),
    seen: Seen | None = None,
) -> str:
    """Returns the match's ID. Sending the same `token` and result again stores nothing more.

    `same_as` and `other_than` answer `PerhapsRecorded`, with the matches that it has named.
    Call it outside any transaction.
    """
    recorder, is_keeper = ensure_player(user), keeps_score(user)
    # Of two who record one match in the same moment, the second must see the first.
    with db.lock(f"record-{format.pk}"), transaction.atomic():
        hold_players(player.pk for player in played.players)
        _check(format, recorder, is_keeper, played, now)
        match_id, is_stored = _id_for(format, recorder, token, played)
        if is_stored:
            return match_id
        recent = recent_meetings(format, played.players, played.ended_at or now)
        same = _chosen(recent, same_as) if same_as else None
        if not same:
            recent.sort(key=lambda one: (one.is_unrated, not _ends_as(played, one)))
            ask_about([one for one in recent if one.external_id != same_as], other_than, seen)
            if not is_keeper:
                _check_rate(recorder, now)
            _file(format, match_id, recorder, played, now)
    if same:
        _answer(format, recorder, played, same, now)
        return same.external_id
    settle_if_quick(format, now)
    return match_id


def _id_for(format: Format, recorder: Player, token: str, played: PlayedMatch) -> tuple[str, bool]:
    """The same form gives the same ID, until its match is taken back. And whether it is stored."""
    said = repr((recorder.pk, token, [player.pk for player in played.players], played[1:]))
    while True:
        match_id = said = "r-" + hashlib.blake2b(said.encode(), digest_size=12).hexdigest()
        fixture = format.fixtures.filter(external_id=match_id).first()
        if not fixture or fixture.cancellation != Cancellation.CALLED_OFF:
            return match_id, fixture is not None


def _check(
    format: Format, recorder: Player, is_keeper: bool, played: PlayedMatch, now: datetime
) -> None:
    check_members_report(format)
    players, ended_at = played.players, played.ended_at or now
    rules = format.rulebook.at(to_moment(ended_at))
    check_even_enough(sizes := played.starters, rules, "sides")
    if not rules.allows_shape(sizes) or (played.substitutions and rules.is_one_against_one):
        raise Refusal(
            "recorded_wrong_shape",
            _("A game here has {shape}."),
            shape=shape_in_words(rules),
            field="sides",
        )
    if len(set(players)) < len(players):
        raise Refusal("recorded_player_twice", _("A player is named twice."), field="sides")
    if not is_keeper and recorder not in players:
        raise Forbidden(
            "recorder_did_not_play", _("You can record only the games that you played in.")
        )
    if not is_keeper and ended_at < now - LONGEST_AGO:
        raise Refusal(
            "too_old_to_record",
            ngettext(
                "Ask staff to record a game from more than {days} day ago.",
                "Ask staff to record a game from more than {days} days ago.",
                LONGEST_AGO.days,
            ),
            days=LONGEST_AGO.days,
            field="ended_at",
        )
    if rules.min_duration and played.duration is None:
        raise Refusal(
            "recorded_without_duration", _("Say how long the game lasted."), field="duration"
        )
    _check_scores(played)
    nameable = set(nameable_players(recorder).filter(pk__among=[p.pk for p in players]))
    for player in players:
        if player not in nameable:
            raise Refusal(
                "player_not_recordable",
                _("No game can be recorded for {name}."),
                name=player,
                field="sides",
            )
    for player in {recorder, *players}:
        check_not_banned(format.game_id, player.pk, player, now)


def _check_scores(played: PlayedMatch) -> None:
    sides = zip(played.places, played.scores, strict=False)
    scored = [Scored("", place, score) for place, score in sides if score is not None]
    is_draw = len(played.places) == 2 and played.places[0] == played.places[1]
    is_uneven_draw = is_draw and len({one.score for one in scored}) > 1
    if first_upset(scored) or is_uneven_draw or text_contradicts(played.score_text, played.seats):
        raise Refusal(
            "score_contradicts_result",
            _("The score does not fit that result. Correct one of them, or leave the score out."),
            field="score_text",
        )


def _check_rate(recorder: Player, now: datetime) -> None:
    lately = PlayerReport.objects.filter(reported_at__gt=now - timedelta(hours=1))
    if lately.filter(recorded_by=recorder).count() >= MOST_PER_HOUR:
        raise Forbidden(
            "recording_too_often",
            ngettext(
                "You can record {count} game in an hour. Try again later.",
                "You can record {count} games in an hour. Try again later.",
                MOST_PER_HOUR,
            ),
            count=MOST_PER_HOUR,
        )


def _file(
    format: Format, match_id: str, recorder: Player, played: PlayedMatch, now: datetime
) -> None:
    players, ending, ended_at = played.players, played.ending, played.ended_at or now
    seats = [FixtureSeat(player=p, team=t) for p, t in zip(players, played.teams, strict=True)]
    for one, player in zip(seats, players, strict=True):
        if played.advantage is not None and player in played.sides[played.advantage]:
            one.advantage = True
    for change in played.substitutions:
        seats[players.index(change.substitute)].substitute = True
        for player, part in change.parts.items():
            seats[players.index(player)].part = part
    challenges = challenges_met_by(format, played.sides, ended_at, now)
    fixture = open_fixture(
        format=format,
        match_id=match_id,
        kind=Kind.CUSTOM.value,
        origin=Origin.CHALLENGE if challenges else Origin.MEMBER,
        seats=seats,
        started_at=None if played.duration is None else ended_at - played.duration,
        now=now,
    )
    Challenge.objects.filter(pk__in=challenges).update(fixture=fixture)
    seat = players.index(recorder) if recorder in players else None
    at_once = QueueSettings.of(format).records_stand_at_once
    file_report(fixture, seat, ending, ended_at, played.score_text, now, recorder, at_once)


def _ends_as(played: PlayedMatch, meeting: Meeting) -> bool:
    ours = places_of([player.pk for player in played.players], played.seats)
    return ours == places_of(meeting.players, meeting.endings)


def _chosen(recent: Sequence[Meeting], match_id: str) -> Meeting | None:
    """The meeting to answer. One that ended with nobody to blame is simply recorded afresh."""
    if not (same := next((one for one in recent if one.external_id == match_id), None)):
        raise Conflict("other_record_changed", _("That other game has changed. Send yours again."))
    if not same.is_unrated:
        return same
    if same.fixture and same.fixture.cancellation in _BLAMELESS:
        return None
    raise Conflict(
        "same_game_is_unrated", _("That game was left unrated, and only staff can change that.")
    )


def _answer(
    format: Format, recorder: Player, played: PlayedMatch, same: Meeting, now: datetime
) -> None:
    """The record is of a match that is known, so it reports, confirms or disputes that."""
    about: dict[str, Any] = {"format": format, "match_id": same.external_id, "now": now}
    if same.state == State.ARRANGED:
        return _report_arranged(recorder, played, **about)
    if same.state == State.DISPUTED:
        return None
    own = recorder.fixture_seats.filter(fixture__in=[same.fixture] if same.fixture else [])
    if not _ends_as(played, same):
        if recorder not in played.players or (same.match and not is_disputable(same.match, now)):
            raise Conflict(
                "recorded_with_other_result",
                _("That game is recorded with another result. Staff can correct it."),
            )
        report = same.fixture and report_of(same.fixture)
        if report and not same.match and report.reporter == recorder:
            raise Conflict(
                "own_record_differs",
                _("You gave that game another result. Take that back, or wait for the answer."),
            )
        objection = other_result([player.name for player in played.players], played.seats)
        dispute_report(player=recorder, objection=objection[:MAX_OBJECTION_LENGTH], **about)
    elif same.state == State.REPORTED and own.filter(has_answered=False).exists():
        confirm_report(player=recorder, **about)
    own.update(has_answered=True, has_news=False)
    return None


def _report_arranged(
    recorder: Player, played: PlayedMatch, format: Format, match_id: str, now: datetime
) -> None:
    with holding(format, match_id, now) as fixture:
        if not fixture or fixture.state != State.ARRANGED:
            raise no_longer_open()
        roster, keys = list(fixture.seats.all()), [player.pk for player in played.players]
        paired = [seat.player_id for seat in roster]
        if places_of(paired, as_endings(roster)).keys() != places_of(keys, played.seats).keys():
            raise Refusal(
                "arranged_with_other_sides", _("That game has other sides."), field="sides"
            )
        endings = dict(zip(keys, played.ending, strict=True))
        seat = paired.index(recorder.pk) if recorder.pk in paired else None
        # Only a scorekeeper is named as its recorder, so that no player can take the match back.
        keeper = recorder if seat is None else None
        ending, ended_at = [endings[key] for key in paired], played.ended_at or now
        file_report(fixture, seat, ending, ended_at, played.score_text, now, keeper)
