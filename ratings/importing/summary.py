"""What an import has to say, in sections that the command prints and admin shows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from django.db.models import Count
from django.utils import timezone

from ratings.engine.eligibility import reason_names
from ratings.engine.moments import to_datetime
from ratings.engine.sides import Seat, sides_of
from ratings.importing.entries import Entry, in_chunks
from ratings.importing.names import near_duplicates
from ratings.importing.plan import Plan
from ratings.importing.preview import Forecast
from ratings.importing.twins import Twin
from ratings.matches.reading import describe_matches
from ratings.matches.uneven import uneven_matches_in_words
from ratings.messages.message import Door, Message, Named, Setting
from ratings.messages.refusals import Refusal
from ratings.messages.words import plural, why_excluded
from ratings.models import Import, Verdict

_SAMPLE_ROWS = 3
_NAMES_SHOWN = 50
_SIDES_SHOWN = 6
_VERBS = {1: "beat", 0.5: "drew with", 0: "lost to"}  # by a side's share


class Section(NamedTuple):
    title: str
    lines: Iterable[str] = ()
    is_problem: bool = False


def how_it_was_read(plan: Plan, door: Door) -> Section:
    entries = plan.reading.entries
    sample = entries[:_SAMPLE_ROWS] + entries[_SAMPLE_ROWS:][-1:]
    starts = [
        f"line {s.line}: {s.entrant.player} starts at {s.rating}"
        for s in plan.starts[:_SAMPLE_ROWS]
    ]
    lines = [*map(door.word, plan.reading.notes), *map(_entry_line, sample), *starts]
    if uneven := uneven_matches_in_words(plan.reading.side_sizes(), plan.format.rules):
        lines.append(uneven)
    return Section("How the file was read", lines)


def problems(plan: Plan, door: Door) -> Iterator[Section]:
    if bad_rows := plan.reading.bad_rows:
        rows = plural(len({bad.line for bad in bad_rows}), "bad row")
        lines = (bad.worded(door) for bad in bad_rows)
        if plan.is_stopped_by_bad_rows:
            yield Section(f"{rows}. {door.word(_remedy(plan))}", lines, is_problem=True)
        else:
            yield Section(f"{rows} skipped", lines)
    if plan.outdated:
        title = f"{plural(len(plan.outdated), 'row')} imported earlier, since edited or removed"
        if plan.reading.was_sorted:
            title += ", or rated out of turn"
        if plan.is_stopped_by_changes:
            advice = Message(
                "void_or_keep",
                "Void them with {sync} or, if this is another file, use {keep_missing}",
                sync=Named("sync"),
                keep_missing=Named("keep_missing"),
                option=Named("changes"),
            )
            title += f". {door.word(advice)}"
        yield Section(title, _outdated_lines(plan), plan.is_stopped_by_changes)
    if same_day := plan.same_day:
        is_asked = plan.is_stopped_by_same_day
        title = f"{plural(len(same_day), 'row')} taken for what was entered on the same day"
        yield Section(
            door.word(_same_day_question(plan)) if is_asked else title,
            map(_twin_line, same_day),
            is_asked,
        )


def _same_day_question(plan: Plan) -> Message:
    return Message(
        "same_day_or_not",
        "{rows} with the day, players and outcome of a match that "
        "was entered here, but another time. Say whether they are the same games, with "
        "{same} or {different}",
        rows=plural(len(plan.same_day), "row"),
        option=Named("same_day"),
        same=Setting("same_day", "same"),
        different=Setting("same_day", "different"),
    )


def _twin_line(twin: Twin) -> str:
    when = timezone.localtime(to_datetime(twin.match.ended_at))
    return f"{_entry_line(twin.entry)} (match {twin.match.external_id} ended at {when:%H:%M:%S})"


def nothing_imported(plan: Plan) -> Refusal:
    """The refusal of a plan that is stopped, with the gist of its `problems`."""
    if plan.is_stopped_by_bad_rows:
        first, others = plan.reading.bad_rows[0], len(plan.reading.bad_rows) - 1
        cause = first.cause
        if others:
            cause = Message(
                "bad_row_and_more", "{cause} (and {more:,} more)", cause=cause, more=others
            )
        return Refusal(
            "bad_rows",
            "Nothing was imported: {where}: {cause}. {remedy}.",
            where=first.where,
            cause=cause,
            remedy=_remedy(plan),
        )
    if not plan.is_stopped_by_changes:
        return Refusal(
            "same_day_unanswered",
            "Nothing was imported: the file has {question}.",
            question=_same_day_question(plan),
            field="same_day",
        )
    return Refusal(
        "file_has_changed",
        "Nothing was imported: the file has changed or lost {rows} imported earlier. "
        "Add {sync} or {keep_missing}.",
        rows=plural(len(plan.outdated), "row"),
        sync=Named("sync"),
        keep_missing=Named("keep_missing"),
    )


def _remedy(plan: Plan) -> Message:
    reading = plan.reading
    lines = {(bad.column, bad.line) for bad in reading.bad_rows}
    [(column, count)] = Counter(column for column, _ in lines).most_common(1)
    good = len(reading.entries) or len(
        {filed.line for filed in reading.starts} - {n for _, n in lines}
    )
    if count > max(good, 1):
        if not column:
            return Message(
                "most_rows_fail", "Most rows fail alike, so correct the file or how it is read"
            )
        return Message(
            "most_rows_fail_in_column",
            "Most rows fail in the column {column}, so correct the file or how it is read",
            column=column,
        )
    if not good:
        return Message("correct_the_file", "Correct the file")
    return Message(
        "correct_or_skip",
        "Correct the file, or take the rest with {skip}",
        skip=Named("skip_bad_rows"),
    )


def players(plan: Plan) -> Iterator[Section]:
    """Call it before storing."""
    if newcomers := plan.newcomers():
        more = ", …" if len(newcomers) > _NAMES_SHOWN else ""
        names = ", ".join(newcomers[:_NAMES_SHOWN]) + more
        yield Section(plural(len(newcomers), "new player"), [names])
    if plan.reading.has_typed_names and (
        alike := list(islice(near_duplicates(newcomers), _NAMES_SHOWN))
    ):
        title = "Names that look alike, and are kept as different players"
        yield Section(title, [f"{name!r} and {other!r}" for name, other in alike])


def totals(plan: Plan, *, is_done: bool) -> Section:
    lines = []
    if plan.repeats:
        lines.append(f"{plural(plan.repeats, 'row')} passed over as already imported")
    if plan.entered:
        rows = plural(len(plan.entered), "row")
        lines.append(f"{rows} passed over as already typed in, recorded or reported")
    if plan.reading.fixtures:
        lines.append(f"{plural(plan.reading.fixtures, 'fixture')} without a result skipped")
    if skipped := plan.reading.placeholders:
        names = sorted({name for names in skipped.values() for name in names})[:_NAMES_SHOWN]
        rows = plural(len(skipped), "row")
        lines.append(f"{rows} without an opponent skipped: {', '.join(map(repr, names))}")
    if bad_lines := {bad.line for bad in plan.reading.bad_rows}:
        lines.append(f"{plural(len(bad_lines), 'bad row')} skipped")
    if plan.outdated:
        lines.append(f"{plural(len(plan.outdated), 'outdated match')} voided")
    verb = "Imported" if is_done else "Would import"
    brought = [] if plan.options.holds_ratings else [plural(len(plan.new), "match")]
    if plan.starts or not brought:
        brought.append(plural(len(plan.starts), "starting rating"))
    return Section(f"{verb} {' and '.join(brought)} into {plan.format.path}", lines)


def foreseen(plan: Plan, preview: Forecast) -> Iterator[Section]:
    yield totals(plan, is_done=False)
    yield from _exclusions(preview.verdicts)
    if preview.leaders:
        rows = [f"{rank}. {name}  {rating}" for rank, name, rating in preview.leaders]
        yield Section("The top ten would be", rows)


def exclusions_of(import_: Import) -> Iterator[Section]:
    excluded = Verdict.objects.filter(scope=import_.format.all_time_id, reasons__gt=0)
    verdicts = excluded.filter(match__imported_by=import_)
    return _exclusions(Counter(dict(verdicts.values_list("reasons").annotate(Count("match")))))


def _exclusions(verdicts: Counter[int]) -> Iterator[Section]:
    by_reason: Counter[str] = Counter()
    for reasons, matches in verdicts.items():
        by_reason.update(dict.fromkeys(reason_names(reasons), matches))
    if excluded := verdicts.total() - verdicts[0]:
        title = f"{plural(excluded, 'match')} excluded from the ratings by the format's rules"
        counts = by_reason.most_common()
        yield Section(title, [f"{why_excluded([name])}: {count:,}" for name, count in counts])


def _entry_line(entry: Entry) -> str:
    ended_at = None if entry.ended_at is None else to_datetime(entry.ended_at)
    entrants = [(e.player, e.seat(None)) for e in entry.whole().entrants]
    return f"line {entry.line}: {_sentence(ended_at, entrants)}"


def _outdated_lines(plan: Plan) -> Iterator[str]:
    for chunk in in_chunks(plan.outdated):
        for match in describe_matches(plan.format, [stored.pk for stored in chunk]):
            entrants = [
                (p["name"], Seat(p["result"] or "", team=p["team"], place=p["place"]))
                for p in match["participants"]
            ]
            yield f"{_sentence(match['ended_at'], entrants)} (match {match['id']})"


def _sentence(ended_at: datetime | None, entrants: list[tuple[str, Seat]]) -> str:
    when = timezone.localtime(ended_at).strftime("%d %b %Y %H:%M").removesuffix(" 00:00")
    names, seats = zip(*entrants, strict=True)
    sides = sides_of(seats)
    named = {side: " and ".join(names[seat] for seat in side.seats) for side in sides}
    if len(sides) == 2:
        first, second = sides
        has_left = all(seats[seat].has_left for seat in first.seats)
        verb = "abandoned against" if has_left else _VERBS[first.share]
        return f"{when}, {named[first]} {verb} {named[second]}"
    podium = [f"{side.place}. {named[side]}" for side in sorted(sides, key=lambda side: side.place)]
    return f"{when}, {', '.join(podium[:_SIDES_SHOWN])}{', …' if podium[_SIDES_SHOWN:] else ''}"
