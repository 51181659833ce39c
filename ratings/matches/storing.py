"""Appending results to the log. Nothing here rates them: that is left to `settle`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from django.utils.translation import gettext as _

from ratings import db
from ratings.engine.moments import SECOND, Moment, to_moment
from ratings.journal.dirty_marks import mark_results
from ratings.matches.checked import NO_EXTRAS, CheckedReport, Details, Entrant
from ratings.matches.finishing import Finishing
from ratings.matches.named_players import NamedPlayers
from ratings.matches.schema import MatchReport
from ratings.matches.stat_totals import note_stats
from ratings.messages.message import Fault, Message
from ratings.messages.refusals import Conflict, Refusal
from ratings.models import Cause, Format, Import, Match, Participant
from ratings.models.lookups import MatchRow, find_matches
from ratings.players.identities import StoredPlayer, find_players

#: How far a reporter's clock may be from ours.
CLOCK_LEEWAY = 300 * SECOND

MATCHES = db.Bulk(
    Match,
    "id format_id external_id kind started_at ended_at duration voided fingerprint imported_by_id "
    "score_text event metadata",
)
PARTICIPANTS = db.Bulk(
    Participant,
    "match_id seat player_id result handicap ai_level format_id ended_at "
    "team place advantage score",
    2,
)
_EXTRAS = ("substitute", "part", "party", "stats")
_WITH_EXTRAS = db.Bulk(Participant, [*PARTICIPANTS.columns, *_EXTRAS], 2)
_as_reported = attrgetter("result", "handicap", "team", "place", "advantage", "score", *_EXTRAS)


class Receipt(NamedTuple):
    match_ids: list[int]  # for each report, in order
    created: Collection[int]  # the indexes of the reports that were not repeats
    mark_id: int | None  # what `settle` has to clear before the new matches are rated


def store_results(
    *,
    format: Format,
    reports: Sequence[MatchReport],
    now: datetime,
    imported_by: Import | None = None,
    cause: Cause = Cause.RESULT,
) -> Receipt:
    """Store all the reports or none. A repeat is passed over; a fixture is finished.

    A refusal lists every fault, each with a path that starts with its report's index.
    """
    checked = [report.checked() for report in reports]
    import_id = imported_by.pk if imported_by else None
    return db.atomic_with_retry(lambda: _store(format, checked, now, import_id, cause))


def store_imported(*, import_: Import, reports: Sequence[CheckedReport], now: datetime) -> Receipt:
    """The import's plan has already checked their durations."""
    return db.atomic_with_retry(
        lambda: _store(import_.format, reports, now, import_.pk, Cause.IMPORT)
    )


def _store(
    format: Format,
    reports: Sequence[CheckedReport],
    now: datetime,
    import_id: int | None,
    cause: Cause,
) -> Receipt:
    existing, fixture_keys = find_matches(format.pk, [report.id for report in reports])
    fingerprints = [report.fingerprint() for report in reports]
    new, conflicts = _new_and_conflicting(reports, fingerprints, existing)
    match_ids = {external_id: match.id for external_id, match in existing.items()}
    if import_id is None and (imported := [m.id for m in existing.values() if m.imported_by_id]):
        # It is about to be acknowledged, and so must not go if its import is undone or interrupted.
        Match.objects.filter(pk__among=imported).update(imported_by=None)
    if not new and not conflicts:
        return Receipt([match_ids[report.id] for report in reports], (), None)

    arrival = to_moment(now)
    named = NamedPlayers(new, format.game_id, import_id is not None)
    finishing = Finishing(fixture_keys)
    faults = list(named.faults(paired=finishing.by_id))
    matches, participants, with_extras, ends = [], [], [], []
    for (index, report), match_id in zip(new.items(), MATCHES.new_ids(len(new)), strict=True):
        ended_at = arrival if report.ended_at is None else report.ended_at
        kind, started_at, duration = report.kind, None, report.duration
        players = [named.seat(entrant, ended_at) for entrant in report.entrants]
        entrants: Sequence[Entrant] = report.entrants
        if fixture := finishing.by_id.get(report.id):
            conflicts += finishing.conflicts(fixture, index)
            kind = fixture.kind
            started_at = to_moment(fixture.started_at) if fixture.started_at else None
            if duration is None and started_at is not None:
                duration = max(0, ended_at - started_at) / SECOND
            entrants, wrong = finishing.as_paired(fixture, report, [p.id for p in players], index)
            faults += wrong
        for field, message in (
            *time_faults(started_at, ended_at, arrival),
            *(duration_faults(format, ended_at, duration) if import_id is None else ()),
        ):
            faults.append(Fault((index, field), message))

        match_ids[report.id] = match_id
        ends.append(ended_at)
        timing = (started_at, ended_at, duration)
        matches.append(
            (
                match_id,
                format.pk,
                report.id,
                kind,
                *timing,
                report.voided,
                fingerprints[index],
                import_id,
                *report.details,
            )
        )
        for seat, (entrant, player) in enumerate(zip(entrants, players, strict=True)):
            outcome = (entrant.result, entrant.handicap, player.ai_level)
            row = (match_id, seat, player.id, *outcome, format.pk, ended_at, *entrant.shape)
            # Most rows have no extras, and even a null takes time to send.
            if (extras := entrant.extras) == NO_EXTRAS:
                participants.append(row)
            else:
                with_extras.append(row + extras)

    if faults or conflicts:
        raise (Refusal if faults else Conflict).of(sorted(faults + conflicts, key=_report_index))
    named.save_changes()
    MATCHES.insert(matches)
    PARTICIPANTS.insert(participants)
    _WITH_EXTRAS.insert(with_extras)
    if with_extras and any(entrant.stats for one in new.values() for entrant in one.entrants):
        note_stats(format.pk)
    finishing.finish(match_ids, now)
    # An import may yet give its matches other keys.
    keys = None if import_id else [match_ids[report.id] for report in new.values()]
    new_ids = [report.id for report in new.values()]
    mark_id = mark_results(format.pk, min(ends), cause, now, keys, new_ids)
    return Receipt([match_ids[report.id] for report in reports], new.keys(), mark_id)


def time_faults(
    started_at: Moment | None, ended_at: Moment, now: Moment
) -> Iterator[tuple[str, Message]]:
    if ended_at > now + CLOCK_LEEWAY:
        yield "ended_at", Message("in_the_future", _("is more than five minutes in the future"))
    if started_at is not None and ended_at < started_at - CLOCK_LEEWAY:
        yield "ended_at", Message("before_match_was_made", _("is before the queue made this match"))


def duration_faults(
    format: Format, ended_at: Moment, duration: float | None
) -> Iterator[tuple[str, Message]]:
    if duration is None and (minimum := format.rulebook.at(ended_at).min_duration):
        yield (
            "duration",
            Message(
                "duration_required",
                "is required, as this format has a minimum of {minimum} seconds",
                minimum=minimum,
            ),
        )


def _report_index(fault: Fault) -> int:
    return int(fault.path[0])


def _new_and_conflicting(
    reports: Sequence[CheckedReport],
    fingerprints: Sequence[int],
    existing: Mapping[str, MatchRow],
) -> tuple[dict[int, CheckedReport], list[Fault]]:
    """The reports that bring a new result, by index, and those that contradict a known one."""
    new: dict[int, CheckedReport] = {}
    first_seen: dict[str, int] = {}
    doubtful: dict[int, int] = {}
    clashing = []
    for index, (report, fingerprint) in enumerate(zip(reports, fingerprints, strict=True)):
        if stored := existing.get(report.id):
            if stored.fingerprint != fingerprint:
                doubtful[index] = stored.id
        elif report.id not in first_seen:
            first_seen[report.id] = fingerprint
            new[index] = report
        elif first_seen[report.id] != fingerprint:
            clashing.append(index)
    clashing += unlike_the_log(reports, doubtful)
    return new, [Fault((index, "id"), _already_reported(reports[index].id)) for index in clashing]


def _already_reported(match_id: str) -> Message:
    return Message(
        "match_id_reused",
        "a match {match!r} was already reported with other content",
        match=match_id,
    )


def unlike_the_log(reports: Sequence[CheckedReport], doubtful: Mapping[int, int]) -> Iterator[int]:
    """The indexes of the `doubtful` reports that contradict their match as it is stored now.

    A report is doubtful when its fingerprint differs from the stored one. It may still be a repeat:
    an export, for one, spells out defaults and includes corrections.
    """
    if not doubtful:
        return
    stored = Match.objects.in_bulk(doubtful.values())
    seats = defaultdict(list)
    for seat in Participant.objects.filter(match__among=list(stored)):
        seats[seat.match_id].append(seat)
    players = find_players({e.player for index in doubtful for e in reports[index].entrants})
    for index, match_id in doubtful.items():
        if not _says_the_same(reports[index], stored[match_id], seats[match_id], players):
            yield index


def _says_the_same(
    report: CheckedReport,
    match: Match,
    seats: list[Participant],
    players: Mapping[str, StoredPlayer],
) -> bool:
    if any(entrant.player not in players for entrant in report.entrants):
        return False
    levels = {seat.player_id: seat.ai_level for seat in seats}
    # Anonymising a player clears their matches' metadata.
    details = Details(match.score_text, match.event, match.metadata or report.details.metadata)
    return (
        report.ended_at in (None, to_moment(match.ended_at))
        and (report.kind, report.duration, report.voided)
        == (match.kind, match.duration, match.voided)
        and report.details == details
        and Counter((players[e.player].id, *_as_reported(e)) for e in report.entrants)
        == Counter((seat.player_id, *_as_reported(seat)) for seat in seats)
        and all(e.ai_level in (None, levels[players[e.player].id]) for e in report.entrants)
    )
