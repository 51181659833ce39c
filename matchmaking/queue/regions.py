"""Where tickets can play, and where a match should. A ticket that names no region plays in any."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import TypeAlias

#: In milliseconds, by region.
Latencies: TypeAlias = Mapping[str, int]
#: A set of regions is a number with a bit for each, and this is all of them.
ANYWHERE = -1


def within_reach(latencies: Latencies | None, limit_ms: float, bits: dict[str, int]) -> int:
    """The set of regions inside the limit. One that is new to `bits` gets its bit there."""
    if not latencies:
        return ANYWHERE
    near = [region for region, ms in latencies.items() if ms <= limit_ms]
    return sum([bits.setdefault(region, 1 << len(bits)) for region in near])


def best_region(tickets: Sequence[Latencies | None]) -> str | None:
    """The one that is best for its worst-placed ticket, and then for the next worst."""
    measured = [latencies for latencies in tickets if latencies]
    if not measured:
        return None
    return min(
        sorted(measured[0]),
        key=lambda region: sorted([one.get(region, inf) for one in measured], reverse=True),
    )
