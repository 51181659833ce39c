"""The sweeps that rate waiting results, charge decay and prune notices."""

from datetime import datetime

from ratings import db
from ratings.engine.moments import to_moment
from ratings.jobs.sweeps import isolated, sweep
from ratings.models import DirtyMark, Format
from ratings.settling.announcing import announce_late_results
from ratings.settling.notices import forget_old_notices
from ratings.settling.settle import settle, settle_if_quick


@sweep()
def settle_ladders(now: datetime) -> None:
    """Rate whatever requests have left waiting: small backlogs first, then the long ones."""
    dirty = Format.objects.filter(pk__in=DirtyMark.objects.values("format"))
    slow = []
    for format in dirty:
        with isolated(format):
            if not settle_if_quick(format, now, patient=False):
                slow.append(format)
    announce_late_results(now)
    # Two slots, so that one ladder's long replay does not hold up all the others.
    for slot in ("long-replays-1", "long-replays-2"):
        if _settle_in_slot(slot, slow, now):
            break


@sweep()
def charge_decay(now: datetime) -> None:
    """Also takes up a change in who is ranked, when new rules come into force."""
    due = []
    for format in Format.objects.select_related("settlement"):
        with isolated(format):
            rulebook = format.rulebook
            ranked_from = rulebook.at(to_moment(now)).ranked_from
            if rulebook.has_decay or ranked_from != format.settlement.ranked_from:
                due.append(format)
    _settle_in_slot("decay", due, now)


@sweep()
def prune_notices(now: datetime) -> None:
    forget_old_notices(now)


def _settle_in_slot(slot: str, formats: list[Format], now: datetime) -> bool:
    """False if the slot is taken: later sweeps return at once instead of queueing up for it."""
    if not formats:
        return True
    with db.lock(slot, wait_seconds=0) as has_slot:
        for format in formats if has_slot else ():
            with isolated(format):
                settle(format, now, wait_seconds=1)
        return has_slot
