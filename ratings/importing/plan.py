"""What importing a file would do to the log, worked out without writing or locking."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from operator import attrgetter

from ratings.engine.moments import Moment, to_moment
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import WITHOUT_IDS
from ratings.importing.comparing import Comparison, Stored, find_in_chunks
from ratings.importing.drafts import fit_to_file
from ratings.importing.entries import Entry, FiledStart, Reading, UntimedEntry
from ratings.importing.names import match_typed_names
from ratings.importing.options import Options, column_field, column_setting
from ratings.importing.starts import new_starts
from ratings.importing.twins import Twin
from ratings.importing.zones import keep_earlier_zones
from ratings.matches.storing import duration_faults, time_faults
from ratings.messages.message import Message, Named
from ratings.messages.refusals import Refusal
from ratings.models import Format
from ratings.players.identities import StoredPlayer, human_cannot_become_ai, owner_is_ai
from ratings.settling.settle import settle


@dataclass
class Plan:
    format: Format  # not yet saved, if the import is to create it
    file_name: str
    options: Options
    reading: Reading
    new: list[Entry] = field(default_factory=list)
    starts: list[FiledStart] = field(default_factory=list)
    #: The players of the file whom the site already knows, by ID.
    players: dict[str, StoredPlayer] = field(default_factory=dict)
    #: Matches from earlier versions of the file that this one has edited or lost.
    outdated: list[Stored] = field(default_factory=list)
    original_id: int | None = None
    #: The keys of the file's matches that earlier imports brought.
    shared: list[int] = field(default_factory=list)
    #: The rows that are found, for the first time, to be in the log under other IDs.
    twins: list[Twin] = field(default_factory=list)
    #: The IDs of all the twins that no import brought: typed in admin, recorded or reported.
    entered: set[str] = field(default_factory=set)
    #: For this format to remember: the names that are not their players' IDs, with those IDs.
    typed_names: dict[str, str] = field(default_factory=dict)

    @property
    def repeats(self) -> int:
        return len(self.reading.entries) - len(self.new) - len(self.entered)

    @property
    def rows_to_store(self) -> int:
        return len(self.new) + len(self.twins)

    @property
    def same_day(self) -> list[Twin]:
        return [twin for twin in self.twins if not twin.is_certain]

    @property
    def is_stopped_by_same_day(self) -> bool:
        return not self.options.same_day and bool(self.same_day)

    @property
    def is_stopped_by_bad_rows(self) -> bool:
        return bool(self.reading.bad_rows) and not self.options.skip_bad_rows

    @property
    def is_stopped_by_changes(self) -> bool:
        return bool(self.outdated) and not self.options.sync

    @property
    def is_stopped(self) -> bool:
        return (
            self.is_stopped_by_bad_rows or self.is_stopped_by_changes or self.is_stopped_by_same_day
        )

    def newcomers(self) -> list[str]:
        named = (who for e in self.new for s in e.entrants for who in (s.player, s.owner) if who)
        started = (filed.entrant.player for filed in self.starts)
        return [
            player for player in dict.fromkeys(chain(named, started)) if player not in self.players
        ]


def make_plan(
    *,
    format: Format,
    file_name: str,
    reading: Reading,
    options: Options,
    now: datetime,
    read_again: Callable[[], Reading] | None = None,
) -> Plan:
    """Without `read_again`, rows that were imported in another time zone are not recognised."""
    plan = Plan(format, file_name, options, reading)
    if format.pk and format.imports.filter(is_unfinished=True).exists():
        settle(format, now)  # waits for it, or removes what it left
    if format.pk and read_again:
        keep_earlier_zones(format, reading, read_again)
    if reading.has_typed_names:
        plan.typed_names = match_typed_names(format, reading, options.members)
    crowds = [entry for entry in reading.entries if len(entry.entrants) > MAX_PARTICIPANTS]
    too_many = Message(
        "row_with_too_many_players", "has over {most} players", most=MAX_PARTICIPANTS
    )
    reading.reject([BadRow(entry.line, "", too_many) for entry in crowds])
    entries = _by_id(reading)
    named = {who for e in reading.entries for s in e.entrants for who in (s.player, s.owner) if who}
    plan.players = find_in_chunks(named | {filed.entrant.player for filed in reading.starts})
    if format.pk:
        Comparison(plan, entries, named - plan.players.keys()).leave_what_is_new()
    else:
        fit_to_file(format, reading)
    plan.new = list(entries.values())
    plan.starts = new_starts(format, reading, plan.players)

    if faults := [*_time_faults(plan, to_moment(now)), *_role_faults(plan)]:
        _refuse_without_durations(plan, faults)
        reading.reject(faults)
        plan.new = [entry for entry in reading.entries if entries.get(entry.id) is entry]
    for key in "column", "line":  # Two stable sorts need no pair of keys for each row.
        reading.bad_rows.sort(key=attrgetter(key))
    return plan


def _by_id(reading: Reading) -> dict[str, Entry]:
    """The first entry with each ID. A later one must say the same."""
    entries: dict[str, Entry] = {}
    clashes = []
    for entry in reading.entries:
        first = entries.setdefault(entry.id, entry)
        if first is not entry and first.whole().fingerprint() != entry.whole().fingerprint():
            clashes.append(BadRow(entry.line, "id", _id_is_repeated(first, reading)))
    reading.reject(clashes)
    return entries


def _id_is_repeated(first: Entry, reading: Reading) -> Message:
    if not reading.has_typed_names:
        return Message(
            "item_id_repeated", "{id!r} is also the ID of line {line}", id=first.id, line=first.line
        )
    return Message(
        "row_id_repeated",
        "{id!r} is also the ID of line {line}. To ignore the IDs, add {ignoring}",
        id=first.id,
        line=first.line,
        ignoring=WITHOUT_IDS,
    )


def _time_faults(plan: Plan, now: Moment) -> Iterator[BadRow]:
    for entry in plan.new:
        ended_at = now if entry.ended_at is None else entry.ended_at
        faults = [*time_faults(entry.origin.started_at, ended_at, now)]
        if not isinstance(entry, UntimedEntry):
            faults += duration_faults(plan.format, ended_at, entry.duration)
        for column, cause in faults:
            is_date = column == "ended_at" and plan.reading.has_typed_names
            yield BadRow(entry.line, "date" if is_date else column, cause)


def _refuse_without_durations(plan: Plan, faults: list[BadRow]) -> None:
    """Where the whole file lacks them, no single row is to blame."""
    lacking = sum(fault.column == "duration" for fault in faults)
    if lacking == len(plan.new) and all(e.duration is None for e in plan.reading.entries):
        advice = Message("add_durations", "Add them")
        if plan.reading.has_typed_names:
            advice = Message(
                "name_duration_column",
                "Name their column with {example}",
                example=column_setting("duration", "N"),
                option=Named(column_field("duration")),
            )
        raise Refusal(
            "file_without_durations",
            "The file has no durations, and {format} needs them, as its rules set a "
            "minimum. {advice}, or import into a format whose {minimum} is 0.",
            format=plan.format.path,
            advice=advice,
            minimum=Named("min_duration"),
        )


def _role_faults(plan: Plan) -> Iterator[BadRow]:
    """Rows that take a human for an AI or the reverse, or give an AI an AI for an owner."""
    is_ai = {key: player.ai_level is not None for key, player in plan.players.items()}
    if plan.reading.has_typed_names and plan.options.ai_level is None and not any(is_ai.values()):
        return
    for entry in plan.new:
        for seat, entrant in enumerate(entry.entrants):
            is_given_as_ai = entrant.ai_level is not None or bool(entrant.owner)
            cause: Message | None = None
            if known := plan.players.get(entrant.player):
                cause = known.kind_clash(entrant.player, is_given_as_ai, plan.format.game.pk)
            elif (
                not is_ai.setdefault(entrant.player, entrant.ai_level is not None)
                and is_given_as_ai
            ):
                cause = human_cannot_become_ai(entrant.player)
            if not cause and entrant.owner and is_ai.setdefault(entrant.owner, False):
                cause = owner_is_ai(entrant.owner)
            if cause:
                yield BadRow(entry.line, f"participants[{seat}]", cause)
