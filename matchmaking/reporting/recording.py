"""Recording a match that the queue did not make. From then on it is a report like any other."""

import hashlib
from collections.abc import Container, Iterable, Sequence
from datetime import datetime, timedelta
from itertools import chain, takewhile
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from matchmaking.challenges.reading import challenges_met_by
from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import Challenge, PlayerReport, QueueSettings
from matchmaking.models.reports import STATUSES, Decision
from matchmaking.reporting.endings import SeatEnding, ending_by_places
from matchmaking.reporting.people import keeps_score, nameable_players
from matchmaking.reporting.reports import check_members_report, confirm_report, dispute_report
from matchmaking.reporting.steps import file_report
from ratings import db
from ratings.accounts.players import ensure_player
from ratings.engine.moments import to_moment
from ratings.engine.vocabulary import Kind
from ratings.fixtures.opening import Seating, open_fixture
from ratings.messages.refusals import Conflict, Forbidden, Refusal
from ratings.models import Format, Participant, Player
from ratings.models.fixtures import FixtureSeat, Origin, State
from ratings.predicting.predictions import shape_in_words
from ratings.settling.settle import settle_if_quick

#: Neither limit binds a scorekeeper.
MOST_PER_HOUR, LONGEST_AGO = 20, timedelta(days=7)
#: Two reports of the same sides that end this close together may be of one match.
_SAME_MATCH_WITHIN = timedelta(hours=12)


class PlayedMatch(NamedTuple):
    sides: Sequence[Sequence[Player]]
    places: Sequence[int]  # by side, like the scores
    scores: Sequence[float | None] = ()
    score_text: str = ""
    ended_at: datetime | None = None
    duration: timedelta | None = None
    advantage: int | None = None  # the index of the side that had it

    @property
    def players(self) -> list[Player]:
        return list(chain(*self.sides))

    @property
    def ending(self) -> list[SeatEnding]:
        size = len(self.sides[0])
        seats = [range(n * size, (n + 1) * size) for n in range(len(self.sides))]
        return [
            one._replace(score=self.scores[seat // size] if self.scores else None)
            for seat, one in enumerate(ending_by_places(seats, self.places))
        ]


class PerhapsRecorded(Conflict):
    """Someone else's `report` may be of the same match. Ask, then send it again with the answer."""

    def __init__(self, report: PlayerReport) -> None:
        super().__init__(
            "perhaps_recorded", _("Someone else has recorded a game between these players.")
        )
        self.report = report


def record_match(
    *,
    format: Format,
    user: User,
    played: PlayedMatch,
    token: str,
    now: datetime,
    same_as: str = "",
    other_than: Container[str] = (),
) -> str:
    """Returns the match's ID. Sending the same `token` and result again stores nothing more.

    `same_as` and `other_than` answer `PerhapsRecorded`, with the matches that it has named.
    Call it outside any transaction.
    """
    recorder, is_keeper = ensure_player(user), keeps_score(user)
    _check(format, recorder, is_keeper, played, now)
    said = (recorder.pk, token, [player.pk for player in played.players], played[1:])
    match_id = "r-" + hashlib.blake2b(repr(said).encode(), digest_size=12).hexdigest()
    if same_as:
        return _answer_earlier_report(format, recorder, played, same_as, now)
    # Of two who record one match in the same moment, the second must see the first.
    with db.lock(f"record-{format.pk}"), transaction.atomic():
        if not format.fixtures.filter(external_id=match_id).exists():
            for twin in _twins(format, recorder, played, now):
                if twin.fixture.external_id not in other_than:
                    raise PerhapsRecorded(twin)
            if not is_keeper:
                _check_rate(recorder, now)
            _file(format, match_id, recorder, played, now)
    settle_if_quick(format, now)
    return match_id


def _check(
    format: Format, recorder: Player, is_keeper: bool, played: PlayedMatch, now: datetime
) -> None:
    check_members_report(format)
    players, ended_at = played.players, played.ended_at or now
    rules = format.rulebook.at(to_moment(ended_at))
    if not rules.allows_shape(list(map(len, played.sides))):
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
    seats = Seating([player.pk for player in players], len(played.sides[0])).seats()
    for one, player in zip(seats, players, strict=True):
        if played.advantage is not None and player in played.sides[played.advantage]:
            one.advantage = True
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


def _similar_reports(format: Format, played: PlayedMatch, now: datetime) -> list[PlayerReport]:
    """The reports of these same sides from about that time, the newest first."""
    ended_at = played.ended_at or now
    theirs = played.players[0].fixture_seats.values("fixture")
    reports = PlayerReport.objects.filter(
        fixture__in=theirs,
        fixture__format=format,
        ended_at__range=(ended_at - _SAME_MATCH_WITHIN, ended_at + _SAME_MATCH_WITHIN),
    )
    is_unrated = Q(fixture__state=State.CANCELLED) | Q(fixture__match__voided=True)
    reports = reports.exclude(is_unrated | STATUSES["superseded"]).select_related("fixture")
    ours = {frozenset(player.pk for player in side) for side in played.sides}

    def has_our_sides(report: PlayerReport) -> bool:
        seats = report.fixture.seats.all()
        return ours == {frozenset(s.player_id for s in seats if s.side == o.side) for o in seats}

    return list(
        filter(has_our_sides, reports.prefetch_related("fixture__seats__player").order_by("-pk"))
    )


def _twins(
    format: Format, recorder: Player, played: PlayedMatch, now: datetime
) -> list[PlayerReport]:
    """Reports that may be of the same match and that the recorder has not seen, likeliest first.

    Those older than the recorder's own last report are left out: they were asked about then.
    """
    newer = takewhile(
        lambda similar: similar.recorded_by_id != recorder.pk, _similar_reports(format, played, now)
    )
    unseen = [
        report
        for report in newer
        if not any(
            seat.has_answered and seat.player == recorder for seat in report.fixture.seats.all()
        )
    ]
    return sorted(unseen, key=lambda report: not _ends_as(played, report.fixture.seats.all()))


def _ends_as(played: PlayedMatch, seats: Iterable[FixtureSeat | Participant]) -> bool:
    ours = {p.pk: one[:2] for p, one in zip(played.players, played.ending, strict=True)}
    return ours == {seat.player_id: (seat.result, seat.place) for seat in seats}


def _answer_earlier_report(
    format: Format, recorder: Player, played: PlayedMatch, match_id: str, now: datetime
) -> str:
    """Two people recorded one match, so let the second confirm or dispute the first's report."""
    report = next(
        (
            similar
            for similar in _similar_reports(format, played, now)
            if similar.fixture.external_id == match_id
        ),
        None,
    )
    if not report:
        raise Conflict(
            "other_report_taken_back", _("That other record has been taken back. Send yours again.")
        )
    # Compare with the stored result if there is one, since staff may have corrected it.
    stored = report.fixture.match.participants.all() if report.fixture.match else []
    agrees = _ends_as(played, list(stored) or report.fixture.seats.all())
    own = report.fixture.seats.filter(player=recorder)
    if (
        recorder in played.players
        and not agrees
        and report.status in ("pending", Decision.STANDING)
    ):
        objection = "Recorded another result."
        dispute_report(
            format=format, match_id=match_id, player=recorder, objection=objection, now=now
        )
    elif not agrees and report.fixture.state != State.DISPUTED:
        raise Conflict(
            "recorded_with_other_result",
            _("That game is recorded with another result. Staff can correct it."),
        )
    elif report.fixture.state == State.REPORTED and own.filter(has_answered=False).exists():
        confirm_report(format=format, match_id=match_id, player=recorder, now=now)
    own.update(has_answered=True, has_news=False)
    return match_id
