"""Checking every stored rating against a replay from nothing."""

from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime
from itertools import chain

from ratings import db
from ratings.engine.eligibility import Reason
from ratings.engine.fold import Outcome
from ratings.engine.moments import BEGINNING, to_moment
from ratings.engine.packing import PackedVerdict
from ratings.engine.records import fields_of
from ratings.journal.dirty_marks import changed_matches, earliest, mark_dirty, read_marks
from ratings.matches.stat_totals import wrong_totals
from ratings.models import Cause, Format, Match, Player, Scope, Settlement
from ratings.models.settling import ARRIVALS
from ratings.settling import log, stored
from ratings.settling.comparison import Comparison, miscounts
from ratings.settling.log import Page, read_pages, read_setup
from ratings.settling.memory import sparing_pages_from_collection
from ratings.settling.replay import Replay, Step
from ratings.settling.rewrite import Rewrite
from ratings.settling.settle import OnProgress, ladder_lock, settle, settle_under_lock
from ratings.tables.orphans import count_orphans, forget_scope, lost_scopes
from ratings.tables.tag_lines import wrong_tags

MAX_EXAMPLES = 20
_BAD_VERDICT = "the verdict on match {} in {} is wrong or missing"
_judgement = fields_of(PackedVerdict, "match_id", "reasons")


class Findings:
    """How many stored rows are wrong, and the first few in words."""

    def __init__(self) -> None:
        self.count = 0
        self.examples: list[str] = []

    def add(self, differences: Iterable[tuple]) -> None:
        """Each is a template, and the model and key of whatever it names."""
        for template, *subjects in differences:
            self.count += 1
            if len(self.examples) < MAX_EXAMPLES:
                self.examples.append(template.format(*map(_name, subjects)))

    def add_orphans(self, scope_id: int) -> None:
        if rows := count_orphans(scope_id):
            self.count += rows
            if len(self.examples) < MAX_EXAMPLES:
                self.examples.append(f"{rows:,} rows belong to a deleted season (#{scope_id})")


def verify_ratings(format: Format, now: datetime) -> Findings:
    """Settle what is waiting, then compare as of one moment, while the site carries on."""
    while True:
        if read_marks(format.pk):
            settle(format, now)  # which lets results be rated during any long work
        with ExitStack() as moment:
            with ladder_lock(format):
                if read_marks(format.pk):
                    settle_under_lock(format, now)
                moment.enter_context(db.snapshot())
                waiting = [mark for mark in read_marks(format.pk) if mark.cause not in ARRIVALS]
            # A correction that has just slipped in would show as a difference, and is not one.
            # Voids can come in a steady stream, so they are taken back for the check instead.
            voids = changed_matches(waiting)
            if voids is not None and {mark.cause for mark in waiting} <= {
                Cause.VOID,
                Cause.RESTORE,
            }:
                return _compare(format, now, voids)


def repair_ratings(format: Format, now: datetime, progress: OnProgress | None = None) -> None:
    for scope_id in lost_scopes(format):
        forget_scope(scope_id)
    mark_dirty(format.pk, BEGINNING, Cause.REPAIR, now)
    settle(format, now, progress)


@sparing_pages_from_collection()
def _compare(format: Format, now: datetime, just_voided: Container[int]) -> Findings:
    setup = read_setup(format.pk)
    replay = Replay(setup, BEGINNING)
    comparison = Comparison(
        replay,
        [],
        setup.decayed_until,
        to_moment(now),
        thorough=True,
        ranked_from=setup.ranked_from,
    )

    findings, waiting_since = Findings(), earliest(read_marks(format.pk))

    def as_last_rated(page: Page, verdicts: Outcome) -> Step:
        matches = []
        reasons = dict(map(_judgement, verdicts[setup.all_time_id]))
        for match in page.matches:
            if match.id not in reasons:
                if match.ended_at < waiting_since:  # no mark would bring it a verdict
                    findings.add([(_BAD_VERDICT, (Match, match.id), (Scope, setup.all_time_id))])
            elif match.id in just_voided:
                matches.append(match.under(voided=bool(reasons[match.id] & Reason.VOID)))
            else:
                matches.append(match)
        return Step(replay.play(matches), verdicts)

    for scope_id in lost_scopes(format):
        findings.add_orphans(scope_id)
    pages = ((page, replay.stored_on(page)) for page in read_pages(format.pk, BEGINNING))
    for page, verdicts in db.read_ahead(pages):
        findings.add(_differences(comparison.of_step(as_last_rated(page, verdicts))))
    groups = comparison.groups_to_check(log.PAGE_SIZE)
    for scope_id, standings in db.read_ahead((g.scope_id, stored.standings_of(*g)) for g in groups):
        findings.add(_differences(comparison.of_stored(scope_id, standings)))
    for scope_id in replay.records:
        findings.add(_differences(miscounts(scope_id)))
    findings.add(_wrong_tags_and_stats(format, replay.records))
    return findings


def _wrong_tags_and_stats(format: Format, scope_ids: Iterable[int]) -> Iterator[tuple]:
    settlement = Settlement.objects.get(format=format)
    for scope_id in scope_ids if settlement.has_tags else ():
        for tag in wrong_tags(scope_id):
            literal = tag.replace("{", "{{").replace("}", "}}")
            yield f"the table of the tag {literal} in {{}} is wrong", (Scope, scope_id)
    for scope_id, player_id in wrong_totals(format.pk) if settlement.has_stats else ():
        yield "the stats of {} in {} are summed wrongly", (Player, player_id), (Scope, scope_id)


def _differences(rewrite: Rewrite) -> Iterator[tuple]:
    for row in rewrite.standings:
        template = (
            f"the standing of {{}} in {{}} differs from the log, which rates them {row.rating}"
        )
        yield template, (Player, row.player_id), (Scope, row.scope_id)
    for row in rewrite.stale_standings:
        yield "{} should have no standing in {}", (Player, row.player_id), (Scope, row.scope_id)
    wrong = rewrite.added_verdicts + rewrite.revised_verdicts + rewrite.stale_verdicts
    for verdict in map(PackedVerdict._make, wrong):
        yield _BAD_VERDICT, (Match, verdict.match_id), (Scope, verdict.scope_id)
    if not rewrite.standings and not rewrite.stale_standings:
        counts = chain(rewrite.rating_counts, rewrite.tie_counts)
        for scope_id, _, rating in {(scope, board, rating) for scope, board, rating, *_ in counts}:
            yield f"the count of players rated {rating} in {{}} is wrong", (Scope, scope_id)


def _name(subject: tuple[type[Match | Player | Scope], int]) -> str:
    model, pk = subject
    return str(model.objects.filter(pk=pk).first() or f"#{pk}")
