"""A live result's whole path: into the log, and rated before the answer if that is quick."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from ratings.matches.reading import MatchView, describe_matches
from ratings.matches.schema import MatchReport
from ratings.matches.storing import store_results
from ratings.models import Format
from ratings.settling.settle import settle_if_quick


class Reported(NamedTuple):
    match: MatchView
    is_new: bool


def report_results(
    *, format: Format, reports: Sequence[MatchReport], now: datetime
) -> list[Reported]:
    """Call it outside any transaction. What is not rated on return, a worker rates."""
    receipt = store_results(format=format, reports=reports, now=now)
    settle_if_quick(format, now, mark_id=receipt.mark_id)
    matches = describe_matches(format, receipt.match_ids, with_metadata=True)
    return [Reported(match, index in receipt.created) for index, match in enumerate(matches)]
