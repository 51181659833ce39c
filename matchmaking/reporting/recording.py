"""Recording a game that the queue did not make. From then on it is a report like any other."""

import hashlib
from collections.abc import Container, Iterable, Sequence
from datetime import datetime, timedelta
from itertools import chain, takewhile
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from matchmaking.conduct.bans import check_not_banned
from matchmaking.models import PlayerReport, QueueSettings, ReportedSeat
from matchmaking.reporting.endings import Finish, ending_by_places
from matchmaking.reporting.people import keeps_score, nameable_players
from matchmaking.reporting.reports import check_members_report, confirm_report, dispute_report
from matchmaking.reporting.steps import file_report
from ratings import db
from ratings.accounts.players import ensure_player
from ratings.engine.moments import to_moment
from ratings.engine.vocabulary import Kind
from ratings.matches.opening import Lineup, open_played_match
from ratings.matches.reading import get_match
from ratings.messages.refusals import Conflict, Forbidden, Refusal
from ratings.models import Format, Participant, Player
from ratings.predicting.predictions import shape_in_words
from ratings.settling.settle import settle_if_quick

Status = PlayerReport.Status

#: Neither limit binds a scorekeeper.
MOST_PER_HOUR, LONGEST_AGO = 20, timedelta(days=7)
#: Two records of the same sides that end this close together may be of one game.
_SAME_GAME_WITHIN = timedelta(hours=12)


class PlayedGame(NamedTuple):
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
    def ending(self) -> list[Finish]:
        size = len(self.sides[0])
        seats = [range(n * size, (n + 1) * size) for n in range(len(self.sides))]
        return [
            finish._replace(score=self.scores[seat // size] if self.scores else None)
            for seat, finish in enumerate(ending_by_places(seats, self.places))
        ]


class PerhapsRecorded(Conflict):
    """Someone else's `report` may be of this very game. Ask, then send it again with the answer."""

    def __init__(self, report: PlayerReport) -> None:
        super().__init__("Someone else has recorded a game between these players.")
        self.report = report


def record_game(
    *,
    format: Format,
    user: User,
    game: PlayedGame,
    token: str,
    now: datetime,
    same_as: str = "",
    other_than: Container[str] = (),
) -> str:
    """Returns the match's ID. The same `token` and game a second time record nothing more.

    `same_as` and `other_than` answer `PerhapsRecorded`, with the matches that it has named.
    Call it outside any transaction.
    """
    recorder, is_keeper = ensure_player(user), keeps_score(user)
    _check(format, recorder, is_keeper, game, now)
    said = (recorder.pk, token, [player.pk for player in game.players], game[1:])
    match_id = "r-" + hashlib.blake2b(repr(said).encode(), digest_size=12).hexdigest()
    if same_as:
        return _second(format, recorder, game, same_as, now)
    # Of two who record one game in the same moment, the second must see the first.
    with db.lock(f"record-{format.pk}"), transaction.atomic():
        if not format.matches.filter(external_id=match_id).exists():
            for twin in _twins(format, recorder, game, now):
                if twin.match not in other_than:
                    raise PerhapsRecorded(twin)
            if not is_keeper:
                _check_rate(recorder, now)
            _file(format, match_id, recorder, game, now)
    settle_if_quick(format, now)
    return match_id


def _check(
    format: Format, recorder: Player, is_keeper: bool, game: PlayedGame, now: datetime
) -> None:
    check_members_report(format)
    players, ended_at = game.players, game.ended_at or now
    rules = format.rulebook.at(to_moment(ended_at))
    if not rules.allows_shape(list(map(len, game.sides))):
        raise Refusal(f"A game here has {shape_in_words(rules)}.", field="sides")
    if len(set(players)) < len(players):
        raise Refusal("A player is named twice.", field="sides")
    if not is_keeper and recorder not in players:
        raise Forbidden("You can record only the games that you played in.")
    if not is_keeper and ended_at < now - LONGEST_AGO:
        message = f"Ask staff to record a game from more than {LONGEST_AGO.days} days ago."
        raise Refusal(message, field="ended_at")
    if rules.min_duration and game.duration is None:
        raise Refusal("Say how long the game lasted.", field="duration")
    nameable = set(nameable_players(recorder).filter(pk__among=[p.pk for p in players]))
    for player in players:
        if player not in nameable:
            raise Refusal(f"No game can be recorded for {player.name}.", field="sides")
    for player in {recorder, *players}:
        check_not_banned(format.game_id, player.pk, player.name, now)


def _check_rate(recorder: Player, now: datetime) -> None:
    lately = PlayerReport.objects.filter(reported_at__gt=now - timedelta(hours=1))
    if lately.filter(recorded_by=recorder).count() >= MOST_PER_HOUR:
        raise Forbidden(f"You can record {MOST_PER_HOUR} games in an hour. Try again later.")


def _file(format: Format, match_id: str, recorder: Player, game: PlayedGame, now: datetime) -> None:
    players, ending, ended_at = game.players, game.ending, game.ended_at or now
    match = open_played_match(
        format=format,
        kind=Kind.CUSTOM.value,
        match_id=match_id,
        lineup=Lineup([player.pk for player in players], len(game.sides[0])),
        started_at=None if game.duration is None else ended_at - game.duration,
    )
    if game.advantage is not None:
        match.participants.filter(player__in=game.sides[game.advantage]).update(advantage=True)
    seat = players.index(recorder) if recorder in players else None
    at_once = QueueSettings.of(format).records_stand_at_once
    file_report(match, seat, ending, ended_at, game.score_text, now, recorder, at_once)


def _like(format: Format, game: PlayedGame, now: datetime) -> list[PlayerReport]:
    """The reports of these same sides from about that time, the newest first."""
    ended_at = game.ended_at or now
    theirs = ReportedSeat.objects.filter(player=game.players[0]).values("report")
    reports = PlayerReport.objects.filter(
        pk__in=theirs,
        format=format,
        ended_at__range=(ended_at - _SAME_GAME_WITHIN, ended_at + _SAME_GAME_WITHIN),
    )
    void = format.matches.filter(external_id=OuterRef("match"), voided=True)
    left_unrated = Q(status=Status.SUPERSEDED) | Q(status=Status.RESOLVED, decided_at=None)
    reports = reports.filter(~left_unrated, ~Exists(void))
    ours = {frozenset(player.pk for player in side) for side in game.sides}

    def has_our_sides(report: PlayerReport) -> bool:
        seats = report.seats.all()
        return ours == {frozenset(s.player_id for s in seats if s.side == o.side) for o in seats}

    return list(filter(has_our_sides, reports.prefetch_related("seats__player").order_by("-pk")))


def _twins(format: Format, recorder: Player, game: PlayedGame, now: datetime) -> list[PlayerReport]:
    """Those that the recorder may not know of, the likeliest first.

    Their own last record settled the older ones.
    """
    newer = takewhile(lambda like: like.recorded_by_id != recorder.pk, _like(format, game, now))
    unseen = [
        report
        for report in newer
        if not any(seat.has_answered and seat.player == recorder for seat in report.seats.all())
    ]
    return sorted(unseen, key=lambda report: not _ends_as(game, report.seats.all()))


def _ends_as(game: PlayedGame, seats: Iterable[ReportedSeat | Participant]) -> bool:
    ours = {p.pk: finish[:2] for p, finish in zip(game.players, game.ending, strict=True)}
    return ours == {seat.player_id: (seat.result, seat.place) for seat in seats}


def _second(
    format: Format, recorder: Player, game: PlayedGame, match_id: str, now: datetime
) -> str:
    """Take a second record of one game as an answer to the first."""
    report = next((like for like in _like(format, game, now) if like.match == match_id), None)
    if not report:
        raise Conflict("That other record has been taken back. Send yours again.")
    # Once it has its result, staff may have changed that.
    played = get_match(format, match_id).participants.exclude(ended_at=None)
    agrees = _ends_as(game, list(played) or report.seats.all())
    own = report.seats.filter(player=recorder)
    if (
        recorder in game.players
        and not agrees
        and report.status in (Status.PENDING, Status.STANDING)
    ):
        objection = "Recorded another result."
        dispute_report(
            format=format, match_id=match_id, player=recorder, objection=objection, now=now
        )
    elif not agrees and report.status != Status.DISPUTED:
        raise Conflict("That game is recorded with another result. Staff can correct it.")
    elif report.status == Status.PENDING and own.filter(has_answered=False).exists():
        confirm_report(format=format, match_id=match_id, player=recorder, now=now)
    own.update(has_answered=True, has_news=False)
    return match_id
