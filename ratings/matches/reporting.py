"""A live result's whole path: into the log, and rated before the answer if that is quick."""

from collections.abc import Sequence
from datetime import datetime

from ratings.matches.reports import MatchReport
from ratings.matches.storing import Receipt, store_results
from ratings.models import Format
from ratings.settling.settle import settle_if_quick


def report_results(*, format: Format, reports: Sequence[MatchReport], now: datetime) -> Receipt:
    """Call it outside any transaction. What is not rated on return, a worker rates."""
    receipt = store_results(format=format, reports=reports, now=now)
    settle_if_quick(format, now, mark_id=receipt.mark_id)
    return receipt
