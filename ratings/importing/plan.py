"""What importing a file would do to the log, worked out without writing or locking."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from ratings.corrections.void_causes import is_set_aside
from ratings.engine.moments import Moment, to_moment
from ratings.engine.rules import MAX_PARTICIPANTS
from ratings.errors import Refusal
from ratings.importing.drafts import fit_to_file
from ratings.importing.entries import BadRow, Entry, FiledStart, Reading, UntimedEntry, in_chunks
from ratings.importing.identity import meeting_of
from ratings.importing.names import keep_anonymous, match_typed_names
from ratings.importing.options import Options
from ratings.importing.ordering import is_out_of_turn
from ratings.importing.starts import new_starts
from ratings.importing.versions import History, earlier_versions, has_times_of, histories_of
from ratings.matches.storing import duration_faults, time_faults, unlike_the_log
from ratings.models import Format, Match
from ratings.models.fields import as_moment
from ratings.players import StoredPlayer, find_players
from ratings.settling.settle import settle


class Stored(NamedTuple):
    pk: int
    external_id: str
    ended_at: Moment
    voided: bool
    import_id: int | None
    fingerprint: int | None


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

    @property
    def repeats(self) -> int:
        return len(self.reading.entries) - len(self.new)

    @property
    def is_stopped_by_bad_rows(self) -> bool:
        return bool(self.reading.bad_rows) and not self.options.skip_bad_rows

    @property
    def is_stopped_by_changes(self) -> bool:
        return bool(self.outdated) and not self.options.sync

    @property
    def is_stopped(self) -> bool:
        return self.is_stopped_by_bad_rows or self.is_stopped_by_changes

    def newcomers(self) -> list[str]:
        named = (who for e in self.new for s in e.entrants for who in (s.player, s.owner) if who)
        started = (filed.entrant.player for filed in self.starts)
        return [
            player for player in dict.fromkeys(chain(named, started)) if player not in self.players
        ]


def make_plan(
    *, format: Format, file_name: str, reading: Reading, options: Options, now: datetime
) -> Plan:
    plan = Plan(format, file_name, options, reading)
    if format.pk and format.imports.filter(is_unfinished=True).exists():
        settle(format, now)  # waits for it, or removes what it left
    if reading.has_typed_names:
        match_typed_names(reading, options.members)
    crowds = [entry for entry in reading.entries if len(entry.entrants) > MAX_PARTICIPANTS]
    reading.reject([BadRow(e.line, "", f"has over {MAX_PARTICIPANTS} players") for e in crowds])
    entries = _by_id(reading)
    named = {who for e in reading.entries for s in e.entrants for who in (s.player, s.owner) if who}
    plan.players = _find(named | {filed.entrant.player for filed in reading.starts})
    if format.pk:
        _Comparison(plan, entries, named - plan.players.keys()).leave_what_is_new()
    else:
        fit_to_file(format, reading)
    plan.new = list(entries.values())
    plan.starts = new_starts(format, reading, plan.players)

    if faults := [*_time_faults(plan, to_moment(now)), *_role_faults(plan)]:
        _refuse_without_durations(plan, faults)
        reading.reject(faults)
        plan.new = [entry for entry in reading.entries if entries.get(entry.id) is entry]
    reading.bad_rows.sort()
    return plan


def _find(external_ids: set[str]) -> dict[str, StoredPlayer]:
    chunks = in_chunks(list(external_ids))
    return {key: player for chunk in chunks for key, player in find_players(chunk).items()}


def _by_id(reading: Reading) -> dict[str, Entry]:
    """The first entry with each ID. A later one must say the same."""
    entries: dict[str, Entry] = {}
    clashes = []
    for entry in reading.entries:
        first = entries.setdefault(entry.id, entry)
        if first is not entry and first.whole().fingerprint() != entry.whole().fingerprint():
            cause = f"{entry.id!r} is also the ID of line {first.line}{_id_advice(reading)}"
            clashes.append(BadRow(entry.line, "id", cause))
    reading.reject(clashes)
    return entries


def _id_advice(reading: Reading) -> str:
    return ". To ignore the IDs, add --column id=none" if reading.has_typed_names else ""


class _Comparison:
    """Holds a file's entries against the log, and takes out those that are in it."""

    def __init__(self, plan: Plan, entries: dict[str, Entry], strangers: set[str]) -> None:
        self.plan, self.entries, self.strangers = plan, entries, strangers
        self.histories = histories_of(plan.format)
        self.repeated: list[str] = []
        #: The repeats by ID, kept only if their order is to be checked.
        self.sorted: dict[str, Stored] = {}
        self.shared: Counter[int] = Counter()

    def leave_what_is_new(self) -> None:
        plan, reading = self.plan, self.plan.reading
        doubtful = self._find_by_id()
        erased = keep_anonymous(plan.format, self.entries, self.strangers)
        reading.starts = [filed for filed in reading.starts if filed.entrant.player not in erased]
        anonymous = {s.player for e in self.entries.values() for s in e.entrants} - self.strangers
        plan.players |= _find(anonymous - plan.players.keys())
        edited = self._edited(doubtful)
        versions = self._versions(edited)
        import_ids = {earlier.pk for history in versions for earlier in history.imports}
        missing = self._missing(import_ids)
        if plan.options.keep_missing and missing:
            missing, versions, import_ids = [], [], set()
        plan.original_id = min((history.original_id for history in versions), default=None)
        plan.outdated = missing + [match for match in edited if match.import_id in import_ids]

        cause = "{!r} is the ID of another match in this format" + _id_advice(reading)
        taken = [self.entries.pop(m.external_id) for m in edited if m.import_id not in import_ids]
        reading.reject([BadRow(entry.line, "id", cause.format(entry.id)) for entry in taken])
        misplaced = {} if plan.options.keep_missing else self._misplaced(import_ids)
        if misplaced:
            plan.outdated += misplaced.values()
            plan.shared = list(set(plan.shared) - {match.pk for match in misplaced.values()})
        for external_id in self.repeated:
            if external_id not in misplaced:
                del self.entries[external_id]

    def _misplaced(self, import_ids: set[int]) -> dict[str, Stored]:
        """The matches of each moment that an earlier version had rated against their rounds."""
        moments = defaultdict(list)
        for entry in self.entries.values() if self.sorted else ():
            match = self.sorted.get(entry.id)
            if match and match.import_id in import_ids and not match.voided:
                moments[match.ended_at].append((entry, match))
        wrong = [rows for rows in moments.values() if is_out_of_turn(rows)]
        return {entry.id: match for rows in wrong for entry, match in rows}

    def _is_duel_in_a_table(self, entry: Entry) -> bool:
        """If so, a match that was stored without its scores, event or advantage is the same."""
        return self.plan.reading.has_typed_names and len(entry.entrants) == 2

    def _find_by_id(self) -> list[Stored]:
        """Note the plain repeats, and return the matches that were first reported otherwise."""
        doubtful = []
        for ids in in_chunks(list(self.entries)):
            for match in _stored(self.plan.format, external_id__among=ids):
                entry = self.entries[match.external_id]
                if (
                    self.plan.reading.has_made_ids
                    or entry.whole().fingerprint() == match.fingerprint
                    or (
                        self._is_duel_in_a_table(entry)
                        and entry.bare().fingerprint() == match.fingerprint
                    )
                ):
                    self._note_repeat(match)
                else:
                    doubtful.append(match)
        return doubtful

    def _note_repeat(self, match: Stored) -> None:
        self.repeated.append(match.external_id)
        if self.plan.reading.was_sorted:
            self.sorted[match.external_id] = match
        self.shared[match.import_id or 0] += 1
        if match.import_id:
            self.plan.shared.append(match.pk)

    def _edited(self, doubtful: list[Stored]) -> list[Stored]:
        edited = []
        for chunk in in_chunks(doubtful):
            reports = [self.entries[match.external_id] for match in chunk]
            pks = {index: match.pk for index, match in enumerate(chunk)}
            unlike = set(unlike_the_log([entry.whole() for entry in reports], pks))
            duels = {n: pks[n] for n in unlike if self._is_duel_in_a_table(reports[n])}
            unlike -= duels.keys() - set(unlike_the_log([entry.bare() for entry in reports], duels))
            for index, match in enumerate(chunk):
                if index in unlike:
                    edited.append(match)
                else:
                    self._note_repeat(match)
        return edited

    def _versions(self, edited: list[Stored]) -> list[History]:
        plan = self.plan
        imports = {earlier.pk: earlier for history in self.histories for earlier in history.imports}
        for match in edited:
            # Two files may both number their rows from 1.
            if (earlier := imports.get(match.import_id or 0)) and (
                match.ended_at == self.entries[match.external_id].ended_at
                or earlier.file_name == plan.file_name
            ):
                self.shared[earlier.pk] += 1
        if plan.reading.has_made_ids and imports and self.entries:
            meetings = set(map(meeting_of, self.entries))
            moments = [entry.ended_at or 0 for entry in self.entries.values()]
            for match in _stored(plan.format, ended_at__range=(min(moments), max(moments))):
                if (
                    match.external_id not in self.entries
                    and meeting_of(match.external_id) in meetings
                ):
                    self.shared[match.import_id or 0] += 1
            for pk, earlier in imports.items():
                is_unmatched = earlier.file_name == plan.file_name and not self.shared[pk]
                if (
                    is_unmatched
                    and earlier.added <= len(moments)
                    and has_times_of(earlier, moments)
                ):
                    self.shared[pk] = earlier.added
        return earlier_versions(
            self.histories,
            file_name=plan.file_name,
            opening=plan.reading.opening,
            rows=len(self.entries),
            shared=self.shared,
        )

    def _missing(self, import_ids: set[int]) -> list[Stored]:
        if not import_ids:
            return []
        imported = _stored(self.plan.format, imported_by__among=import_ids)
        missing = [match for match in imported if match.external_id not in self.entries]
        # A void row stops nothing, but a sync adds its own cause: the other may yet be lifted.
        void = Match.objects.filter(pk__among=[match.pk for match in missing if match.voided])
        passed_over = {
            pk
            for pk, causes in void.values_list("pk", "void_causes")
            if is_set_aside(causes) or not self.plan.options.sync
        }
        return [match for match in missing if match.pk not in passed_over]


def _stored(format: Format, **conditions: object) -> Iterator[Stored]:
    matches = format.matches.filter(status=Match.Status.FINISHED, **conditions)
    columns = ("pk", "external_id", as_moment("ended_at"), "voided", "imported_by", "fingerprint")
    return map(Stored._make, matches.values_list(*columns).iterator(5000))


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
        name = "Name their column with --column duration=N"
        raise Refusal(
            f"The file has no durations, and {plan.format.path} needs them, as its rules set a "
            f"minimum. {name if plan.reading.has_typed_names else 'Add them'}, or import into a "
            "format whose min_duration is 0."
        )


def _role_faults(plan: Plan) -> Iterator[BadRow]:
    """Rows that take a human for an AI or the reverse, or give an AI an AI for an owner."""
    is_ai = {key: player.ai_level is not None for key, player in plan.players.items()}
    if plan.reading.has_typed_names and plan.options.ai_level is None and not any(is_ai.values()):
        return
    for entry in plan.new:
        for seat, entrant in enumerate(entry.entrants):
            claims_ai = entrant.ai_level is not None or bool(entrant.owner)
            cause = None
            if known := plan.players.get(entrant.player):
                cause = known.kind_clash(entrant.player, claims_ai, plan.format.game.pk)
            elif not is_ai.setdefault(entrant.player, entrant.ai_level is not None) and claims_ai:
                cause = f"{entrant.player!r} is a human, and cannot become an AI"
            if not cause and entrant.owner and is_ai.setdefault(entrant.owner, False):
                cause = f"{entrant.owner!r} is an AI, and an owner must be a human"
            if cause:
                yield BadRow(entry.line, f"participants[{seat}]", cause)
