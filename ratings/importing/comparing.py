"""Which rows of a file are in the log already, and which matches it has edited or lost."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ratings.corrections.void_causes import is_set_aside
from ratings.engine.moments import Moment
from ratings.importing.bad_rows import BadRow
from ratings.importing.cells import WITHOUT_IDS
from ratings.importing.earlier_readings import as_read_earlier, earlier_ids
from ratings.importing.entries import Entry, Reading, in_chunks
from ratings.importing.identity import meeting_of
from ratings.importing.names import follow_renames, keep_anonymous
from ratings.importing.ordering import is_out_of_turn
from ratings.importing.twins import TwinFinder, awaited_results, remembered_twins
from ratings.importing.versions import FileHistory, earlier_versions, has_times_of, histories_of
from ratings.matches.storing import unlike_the_log
from ratings.messages.message import Message, Named
from ratings.models import Format, Match
from ratings.models.fields import as_moment
from ratings.players.identities import StoredPlayer, find_players

if TYPE_CHECKING:
    from ratings.importing.plan import Plan


class Stored(NamedTuple):
    pk: int
    external_id: str
    ended_at: Moment
    voided: bool
    import_id: int | None
    fingerprint: int | None


class Comparison:
    """Holds a file's entries against the log, and takes out those that are in it."""

    def __init__(self, plan: "Plan", entries: dict[str, Entry], strangers: set[str]) -> None:
        self.plan, self.entries, self.strangers = plan, entries, strangers
        self.histories = histories_of(plan.format)
        self.imports = {one.pk: one for history in self.histories for one in history.imports}
        self.awaited = awaited_results(plan.format)
        #: The entries that have not been found in the log so far.
        self.unknown = dict(entries)
        self.repeated: list[str] = []
        #: The repeats by ID, kept only if their order is to be checked.
        self.sorted: dict[str, Stored] = {}
        self.shared: Counter[int] = Counter()
        #: The repeats whose rows an earlier release read differently.
        self.reread: list[Stored] = []

    def leave_what_is_new(self) -> None:
        plan, reading = self.plan, self.plan.reading
        earlier = earlier_ids(plan, self.entries)
        self._give_ids(earlier)
        doubtful = self._find_by_id()
        self._recall_twins()
        doubtful = [match for match in doubtful if match.external_id in self.unknown]
        self._recognise_strangers(doubtful)
        for match in as_read_earlier(plan, self.entries, doubtful):
            self._note_repeat(match)
        edited = self._edited([match for match in doubtful if match.external_id in self.unknown])
        self._count_edits(edited)
        self._find_twins()
        # An edited row that now has a twin is no edit: its old match counts as missing.
        edited = [match for match in edited if match.external_id in self.unknown]
        versions = self._versions()
        import_ids = {earlier.pk for history in versions for earlier in history.imports}
        missing = self._missing(import_ids)
        if plan.options.keep_missing and missing:
            missing, versions, import_ids = [], [], set()
        plan.original_id = min((history.original_id for history in versions), default=None)
        plan.outdated = missing + [match for match in edited if match.import_id in import_ids]

        taken = [self.entries.pop(m.external_id) for m in edited if m.import_id not in import_ids]
        reading.reject(
            [BadRow(entry.line, "id", _id_is_taken(entry.id, reading)) for entry in taken]
        )
        misplaced = {} if plan.options.keep_missing else self._misplaced(import_ids)
        if renewed := misplaced | self._to_read_anew(import_ids):
            plan.outdated += renewed.values()
            plan.shared = list(set(plan.shared) - {match.pk for match in renewed.values()})
        for external_id in self.repeated:
            if external_id not in renewed:
                del self.entries[external_id]
        self._give_ids({old: key for key, old in earlier.items() if old in self.entries})

    def _to_read_anew(self, import_ids: set[int]) -> dict[str, Stored]:
        plan = self.plan
        own = [match for match in self.reread if match.import_id in import_ids and not match.voided]
        matches = {match.external_id: match for match in as_read_earlier(plan, self.entries, own)}
        if matches and not plan.options.sync:
            plan.reading.notes.append(
                Message(
                    "rows_now_read_differently",
                    "Rows that were imported earlier and are now read differently: {count:,}. "
                    "They stay as they are, unless you add {sync}.",
                    count=len(matches),
                    sync=Named("sync"),
                    option=Named("changes"),
                )
            )
        return matches if plan.options.sync else {}

    def _give_ids(self, ids: dict[str, str]) -> None:
        if not ids:
            return
        for entry in self.plan.reading.entries:
            entry.id = ids.get(entry.id, entry.id)
        for entries in self.entries, self.unknown:
            in_order = list(entries.values())
            entries.clear()
            entries |= {entry.id: entry for entry in in_order}

    def _recognise_strangers(self, doubtful: list[Stored]) -> None:
        """An unknown name may belong to a player who has since been erased or renamed."""
        plan, reading = self.plan, self.plan.reading
        if not self.strangers:
            return
        erased = keep_anonymous(plan.format, self.entries, self.strangers)
        reading.starts = [filed for filed in reading.starts if filed.entrant.player not in erased]
        renamed = {}
        if reading.has_typed_names:
            stored = chain(self.repeated, (match.external_id for match in doubtful))
            rows = (self.entries[external_id] for external_id in stored)
            renamed = follow_renames(plan.format, reading, rows, plan.players, self.strangers)
            plan.typed_names |= renamed
        plan.players |= find_in_chunks({*erased.values(), *renamed.values()})

    def _recall_twins(self) -> None:
        format = self.plan.format
        remembered = list(remembered_twins(format, self.unknown, self.plan.reading.has_made_ids))
        self._pass_over([pair for pair in remembered if pair[1] not in self.entries])

    def _find_twins(self) -> None:
        plan = self.plan
        finder = TwinFinder(plan.format, plan.players, plan.reading.has_made_ids)
        twins = finder.find(self.unknown.values(), self.entries, self.awaited)
        plan.twins = [t for t in twins if t.is_certain or plan.options.same_day != "different"]
        self._pass_over([(twin.entry, twin.match.external_id) for twin in plan.twins])

    def _pass_over(self, twins: list[tuple[Entry, str]]) -> None:
        """Give each entry its twin's ID, so that it is treated as a row imported before."""
        if not twins:
            return
        chunks = in_chunks([match_id for _, match_id in twins])
        logged = chain(*(_stored(self.plan.format, external_id__among=ids) for ids in chunks))
        free: dict[str, Stored | None] = {known.external_id: None for known in self.awaited}
        free |= {match.external_id: match for match in logged}
        pairs = {}
        for entry, match_id in twins:
            if match_id in free and self.unknown.get(entry.id) is entry:
                del self.unknown[entry.id]
                pairs[entry.id] = match_id
                if (match := free.pop(match_id)) and match.import_id:
                    self._note_repeat(match)
                else:
                    self.repeated.append(match_id)
                    self.plan.entered.add(match_id)
        self._give_ids(pairs)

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
        entry = self.unknown.pop(match.external_id, None)
        if entry and entry.line in self.plan.reading.earlier:
            self.reread.append(match)
        if self.plan.reading.was_sorted:
            self.sorted[match.external_id] = match
        self.shared[match.import_id or 0] += 1
        if match.import_id:
            self.plan.shared.append(match.pk)

    def _edited(self, doubtful: list[Stored]) -> list[Stored]:
        edited = []
        for chunk in in_chunks(doubtful):
            pks = {index: match.pk for index, match in enumerate(chunk)}
            # That staff have voided a match is no edit of its row.
            since = Match.objects.filter(pk__among=list(pks.values()), void_causes__isnull=False)
            void = set(since.filter(voided=True).values_list("pk", flat=True))
            reports = [
                replace(entry, voided=True) if match.pk in void else entry
                for match in chunk
                for entry in [self.entries[match.external_id]]
            ]
            unlike = set(unlike_the_log([entry.whole() for entry in reports], pks))
            duels = {n: pks[n] for n in unlike if self._is_duel_in_a_table(reports[n])}
            unlike -= duels.keys() - set(unlike_the_log([entry.bare() for entry in reports], duels))
            for index, match in enumerate(chunk):
                if index in unlike:
                    edited.append(match)
                else:
                    self._note_repeat(match)
        return edited

    def _count_edits(self, edited: list[Stored]) -> None:
        plan, imports = self.plan, self.imports
        for match in edited:
            # Two files may both number their rows from 1.
            if (earlier := imports.get(match.import_id or 0)) and (
                match.ended_at == self.entries[match.external_id].ended_at
                or earlier.file_name == plan.file_name
            ):
                self.shared[earlier.pk] += 1

    def _versions(self) -> list[FileHistory]:
        plan, imports = self.plan, self.imports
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
        # A missing match that is void already does not stop the import. A sync still voids it
        # for its own cause, because the first cause may be lifted later.
        void = Match.objects.filter(pk__among=[match.pk for match in missing if match.voided])
        passed_over = {
            pk
            for pk, causes in void.values_list("pk", "void_causes")
            if is_set_aside(causes) or not self.plan.options.sync
        }
        return [match for match in missing if match.pk not in passed_over]


def _stored(format: Format, **conditions: object) -> Iterator[Stored]:
    matches = format.matches.filter(**conditions)
    columns = ("pk", "external_id", as_moment("ended_at"), "voided", "imported_by", "fingerprint")
    return map(Stored._make, matches.values_list(*columns).iterator(5000))


def find_in_chunks(external_ids: set[str]) -> dict[str, StoredPlayer]:
    chunks = in_chunks(list(external_ids))
    return {key: player for chunk in chunks for key, player in find_players(chunk).items()}


def _id_is_taken(match_id: str, reading: Reading) -> Message:
    if not reading.has_typed_names:
        return Message(
            "item_id_taken", "{id!r} is the ID of another match in this format", id=match_id
        )
    return Message(
        "row_id_taken",
        "{id!r} is the ID of another match in this format. To ignore the IDs, add {ignoring}",
        id=match_id,
        ignoring=WITHOUT_IDS,
    )
