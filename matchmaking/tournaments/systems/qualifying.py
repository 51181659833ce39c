"""Seeding those who come through from groups."""

from collections.abc import Sequence
from itertools import zip_longest

from matchmaking.tournaments.systems.brackets import seed_order
from matchmaking.tournaments.systems.matching import cheapest_pairs


def seed_qualifiers(groups: Sequence[Sequence[int]]) -> list[int]:
    """Winners first, then runners-up and so on, placed to meet their own group as late as can be.

    Each group lists its qualifiers, best first, as numbers of the caller's.
    """
    columns = max(sum(map(len, groups)) - 1, 1).bit_length()
    place = {seed: n for n, seed in enumerate(seed_order(2**columns), 1)}
    seeded: list[int] = []
    seeds_of: list[list[int]] = [[] for _ in groups]

    def nearness(seed: int, other: int) -> int:
        meeting = ((place[seed] - 1) ^ (place[other] - 1)).bit_length()
        return len(groups) ** (columns - meeting)

    for tier in zip_longest(*groups):
        came = [group for group, one in enumerate(tier) if one is not None]
        seeds = range(len(seeded) + 1, len(seeded) + len(came) + 1)
        # Groups are negative here, to tell them from seeds. Where it is all one, their order stays.
        costs = {
            (seed, -group - 1): sum(nearness(seed, other) for other in seeds_of[group])
            * len(groups) ** 2
            + abs(seed - seeds[n])
            for seed in seeds
            for n, group in enumerate(came)
        }
        for seed, node in cheapest_pairs(costs):
            seeded.append(tier[-node - 1])
            seeds_of[-node - 1].append(seed)
    return seeded
