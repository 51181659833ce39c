"""A live result's whole path: into the log, and rated before the answer if that is quick."""

import logging
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from ratings.matches.reading import describe_matches
from ratings.matches.schema import MatchReport
from ratings.matches.shapes import MatchView
from ratings.matches.storing import Receipt, store_results
from ratings.models import Format
from ratings.settling.locks import rating_lock
from ratings.settling.settle import rate_new_results, settle_if_quick

logger = logging.getLogger(__name__)

#: More are stored without the lock, so that one batch can be stored while another is rated.
_MOST_IN_ONE_COMMIT = 50


class Reported(NamedTuple):
    match: MatchView
    is_new: bool


def report_results(
    *, format: Format, reports: Sequence[MatchReport], now: datetime
) -> list[Reported]:
    """Call it outside any transaction. What is not rated on return, a worker rates."""
    receipt, is_rated = _store(format, reports, now)
    if not is_rated:
        settle_if_quick(format, now, mark_id=receipt.mark_id)
    matches = describe_matches(format, receipt.match_ids, with_metadata=True)
    return [Reported(match, index in receipt.created) for index, match in enumerate(matches)]


def _store(format: Format, reports: Sequence[MatchReport], now: datetime) -> tuple[Receipt, bool]:
    """Also says whether it rated them, which saves a commit when the lock is free."""
    receipt = None
    if len(reports) <= _MOST_IN_ONE_COMMIT:
        with rating_lock(format, wait_seconds=0) as is_free:
            try:
                if is_free:
                    with transaction.atomic():
                        receipt = store_results(format=format, reports=reports, now=now)
                        return receipt, bool(receipt.mark_id) and rate_new_results(format, now)
            except Exception:
                if receipt is None:
                    raise
                logger.exception("Results could not be rated, so they are stored on their own.")
    return store_results(format=format, reports=reports, now=now), False
