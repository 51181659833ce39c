"""A live result's whole path: into the log, and rated before the answer if that is quick."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ratings.live.batcher import Batcher
from ratings.matches.reading import MatchView, describe_matches
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.models import Format
from ratings.settling.settle import settle_if_quick


class Reported(NamedTuple):
    match: MatchView
    is_new: bool


_batchers: dict[int, Batcher[tuple[MatchReport, datetime], Reported]] = defaultdict(Batcher)


def report_results(
    *, format: Format, reports: Sequence[MatchReport], now: datetime
) -> list[Reported]:
    """Call it outside any transaction. What is not rated on return, a worker rates."""
    receipt = store_results(format=format, reports=reports, now=now)
    settle_if_quick(format, now, mark_id=receipt.mark_id)
    matches = describe_matches(format, receipt.match_ids, with_metadata=True)
    return [Reported(match, index in receipt.created) for index, match in enumerate(matches)]


def report_result(*, format: Format, report: MatchReport, now: datetime) -> Reported:
    """Single results that arrive together share their commits, which are most of their cost."""

    def report_all(jobs: list[tuple[MatchReport, datetime]]) -> list[Reported]:
        reports, arrivals = zip(*jobs, strict=True)
        return report_results(format=format, reports=reports, now=max(arrivals))

    return _batchers[format.pk].submit((report, now), report_all)
