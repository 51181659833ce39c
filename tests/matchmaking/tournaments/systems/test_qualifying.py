import pytest

from matchmaking.tournaments.systems.brackets import seed_order
from matchmaking.tournaments.systems.qualifying import seed_qualifiers


@pytest.mark.parametrize("count", [2, 3, 4, 5, 8])
def test_a_groups_two_qualifiers_can_meet_only_in_the_final(count):
    groups = [[10 * n + 1, 10 * n + 2] for n in range(count)]
    seeded = seed_qualifiers(groups)
    assert seeded[:count] == [winner for winner, _ in groups]
    order = seed_order(2 ** (2 * count - 1).bit_length())
    top_half = {seeded[seed - 1] for seed in order[: len(order) // 2] if seed <= len(seeded)}
    if len(top_half) == count:
        assert [len(top_half & set(group)) for group in groups] == [1] * count
    first_round = [sorted(pair) for pair in zip(order[::2], order[1::2], strict=True)]
    met = [[seeded[a - 1], seeded[b - 1]] for a, b in first_round if b <= len(seeded)]
    assert not any(pair in groups for pair in met)


def test_groups_may_send_different_numbers():
    assert seed_qualifiers([[1, 2, 3], [4]]) == [1, 4, 2, 3]
