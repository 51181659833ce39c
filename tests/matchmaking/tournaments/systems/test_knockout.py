import random
from collections import Counter

import pytest

from matchmaking.tournaments.systems import knockout
from matchmaking.tournaments.systems.brackets import Part, bracket
from matchmaking.tournaments.systems.sheet import Line, Outcome, Sheet
from tests.matchmaking.tournaments.systems.playing import (
    SIZES,
    any_outcome,
    everyone_in,
    favourite_wins,
    with_a_correction,
)


def play(size, decide, *, double=False, third=False, best_of=1, disturb=lambda sheet: sheet):
    sheet, slots = Sheet(size), bracket(size, is_double=double, has_third=third)
    while True:
        progress = knockout.play_out(sheet, slots, best_of)
        gone = {*progress.displaced, *progress.needless}
        sheet = sheet._replace(lines=tuple(line for line in sheet.lines if line not in gone))
        if progress.is_over:
            return (
                sheet,
                progress,
                {it.entrant: it.rank for it in knockout.standings(sheet, progress)},
            )
        lines = [line for series in progress.series if (line := series.next_line())]
        assert lines
        assert len(everyone_in(lines)) == len(set(everyone_in(lines)))
        key = max((line.key for line in sheet.lines), default=0) + 1
        decided = [decide(line)._replace(key=key) for line in lines]
        sheet = disturb(sheet._replace(lines=(*sheet.lines, *decided)))


@pytest.mark.parametrize("size", SIZES)
def test_top_seeds_get_the_byes_and_the_best_two_meet_in_the_final(size):
    sheet, _, ranks = play(size, favourite_wins)
    byes = 2 ** (size - 1).bit_length() - size
    assert everyone_in(it for it in sheet.lines if it.round == 1) == [*range(byes + 1, size + 1)]
    assert (len(sheet.lines), everyone_in(sheet.lines[-1:])) == (size - 1, [1, 2])
    assert ranks == {1: 1} | {n: 2 ** ((n - 1).bit_length() - 1) + 1 for n in range(2, size + 1)}


@pytest.mark.parametrize("size", SIZES)
def test_all_but_the_winner_of_a_double_knockout_lose_twice(size):
    rng = random.Random(size)
    sides = [Outcome.FIRST, Outcome.SECOND]
    sheet, progress, ranks = play(
        size, lambda it: it._replace(outcome=rng.choice(sides)), double=True
    )
    losses = Counter(one for one, mark in sheet.marks() if mark == "loss")
    (winner,) = (one for one, rank in ranks.items() if rank == 1)
    assert losses.pop(winner, 0) == (progress.series[-1].slot.key == "final-2-1")
    assert losses == dict.fromkeys(set(sheet.entrants) - {winner}, 2)
    assert sorted(ranks.values())[:6] == [1, 2, 3, 4, 5, 5][:size]
    early = [
        frozenset(one.entrants)
        for one in progress.series
        if one.lines and (one.slot.part == Part.MAIN or one.slot.column <= 2 < size / 2)
        if one.slot.part != Part.FINAL
    ]
    assert len(early) == len(set(early))


@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize("size", SIZES)
def test_a_knockout_ends_through_forfeits_draws_and_corrections(size, double):
    rng = random.Random(size)
    sheet, progress, ranks = play(
        size,
        lambda line: line._replace(outcome=any_outcome(rng)),
        double=double,
        third=size % 2 == 0,
        best_of=rng.choice([1, 2, 3]),
        disturb=lambda sheet: with_a_correction(sheet, rng) if rng.random() < 0.2 else sheet,
    )
    final = [one for one in progress.series if one.slot.part != Part.THIRD][-1]
    assert [one for one, rank in ranks.items() if rank == 1] == [final.winner] * bool(final.winner)
    assert sum(len(one.lines) for one in progress.series) == len(sheet.lines)
    lost = Counter(n for one in progress.series for n in one.entrants if n and n != one.winner)
    assert lost[final.winner] <= double
    assert all(lost[one] for one in sheet.entrants if one != final.winner)


def test_the_match_for_third_separates_the_losing_semi_finalists():
    assert play(4, favourite_wins, third=True)[2] == {1: 1, 2: 2, 3: 3, 4: 4}


@pytest.mark.parametrize(
    ("best_of", "results", "winner"),
    [
        (1, "=", None),
        (1, "==2", 2),
        (3, "11", 1),
        (3, "1=", None),
        (3, "1==", 1),
        (3, "12=", None),
        (3, "12=2", 2),
        (2, "1=", 1),
        (5, "11=", None),
        (5, "11==", 1),
    ],
)
def test_a_series_goes_on_until_a_lead_is_safe(best_of, results, winner):
    outcomes = {"1": Outcome.FIRST, "2": Outcome.SECOND, "=": Outcome.DRAW}
    lines = tuple(Line(1, (1,), (2,), outcomes[one], "main-1-1") for one in results)
    slots = bracket(2, is_double=False, has_third=False)
    (series,) = knockout.play_out(Sheet(2, lines), slots, best_of).series
    assert (series.winner, series.lines) == (winner, lines)


def test_after_a_double_forfeit_the_next_opponent_has_a_bye():
    def decide(line):
        return line._replace(outcome=Outcome.DOUBLE_FORFEIT if 1 in line.first else Outcome.FIRST)

    sheet, _, ranks = play(4, decide)
    assert (len(sheet.lines), ranks) == (2, {2: 1, 1: 2, 3: 2, 4: 2})


def test_a_correction_displaces_what_followed_from_it():
    sheet, _, _ = play(4, favourite_wins)
    corrected = (sheet.lines[0]._replace(outcome=Outcome.SECOND), *sheet.lines[1:])
    slots = bracket(4, is_double=False, has_third=False)
    progress = knockout.play_out(Sheet(4, corrected), slots, 1)
    assert (progress.displaced, progress.series[-1].entrants) == ([sheet.lines[-1]], (4, 2))
