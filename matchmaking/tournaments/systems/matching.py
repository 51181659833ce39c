"""The cheapest way to pair people off."""

from collections.abc import Mapping


def cheapest_pairs(costs: Mapping[tuple[int, int], int]) -> list[tuple[int, int]]:
    """As many of these pairs as can play at once, at the least total cost."""
    if not costs:
        return []
    import networkx  # It is slow to import, and most processes never need it.

    graph = networkx.Graph()
    graph.add_weighted_edges_from((*pair, cost) for pair, cost in costs.items())
    chosen = networkx.min_weight_matching(graph)
    return sorted(pair if pair in costs else pair[::-1] for pair in chosen)
