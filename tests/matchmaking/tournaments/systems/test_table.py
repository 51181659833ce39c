"""Tie-breaks worked out from the articles of FIDE's C.07, with no program.

    entrant   round 1       round 2            round 3         points   adjusted (16.3)
    1         beats 4       draws with 2       beats 3         2.5      2.5
    2         beats 5       draws with 1       forfeit win, 4  2.5      2.5
    3         pairing bye   beats 4            loses to 1      2        2
    4         loses to 1    loses to 3         forfeits to 2   0        0
    5         loses to 2    half-point bye     withdrawn       0.5      1

An opponent counts with their adjusted score. Only 5's differs: no round that they came for
follows their two byes, so both count as draws. One's own unplayed round is a match against a dummy
with one's own points (16.4), but no more than the opponent's adjusted score after a forfeit, or a
draw in every round, here 1.5, after a bye. The cut takes a round that one chose not to play before
any other (16.5).
"""

from decimal import Decimal

from matchmaking.tournaments.systems import round_robin, swiss, table
from matchmaking.tournaments.systems.sheet import Line, Outcome, Points, Sheet, TieBreak

EVENT = Sheet(
    5,
    (
        Line(1, (1,), (4,), Outcome.FIRST),
        Line(1, (5,), (2,), Outcome.SECOND),
        Line(1, (3,), outcome=Outcome.BYE),
        Line(2, (2,), (1,), Outcome.DRAW),
        Line(2, (4,), (3,), Outcome.SECOND),
        Line(2, (5,), outcome=Outcome.REQUESTED_BYE),
        Line(3, (3,), (1,), Outcome.SECOND),
        Line(3, (2,), (4,), Outcome.FIRST_BY_FORFEIT),
    ),
)


def rows(sheet, order=swiss.TIE_BREAKS, is_swiss=True):
    return [
        (it.rank, it.entrant, it.points, *(figure.value for figure in it.figures))
        for it in table.standings(sheet, order, is_swiss=is_swiss)
    ]


def test_byes_and_forfeits_count_as_the_articles_say():
    assert rows(EVENT) == [
        # rank, entrant, points, Buchholz cut 1, Buchholz, Sonneborn-Berger
        (1, 1, 2.5, 2.5 + 2, 0 + 2.5 + 2, 0 + 2.5 / 2 + 2),
        (2, 2, 2.5, 1 + 2.5, 1 + 2.5 + 0, 1 + 2.5 / 2 + 0),
        (3, 3, 2, 1.5 + 2.5, 1.5 + 0 + 2.5, 1.5 + 0 + 0),
        (4, 5, 0.5, 2.5 + 0.5, 2.5 + 0.5 + 0.5, 0 + 0.5 / 2 + 0),
        (5, 4, 0, 2.5 + 2, 2.5 + 2 + 0, 0),
    ]


def test_a_figure_gives_each_rounds_part_and_the_round_that_was_cut():
    third = table.standings(EVENT, swiss.TIE_BREAKS, is_swiss=True)[2].figures[0]
    assert (third.by_round, third.cut) == (((1, 1.5), (2, 0), (3, 2.5)), (2,))


def test_the_cut_takes_a_chosen_absence_before_a_weaker_opponent():
    lines = (
        Line(1, (1,), outcome=Outcome.REQUESTED_BYE),
        Line(1, (2,), (3,), Outcome.FIRST),
        Line(2, (1,), (3,), Outcome.FIRST),
        Line(2, (2,), outcome=Outcome.BYE),
    )
    # Entrant 1 has a dummy worth 1 and an opponent worth 0. The dummy goes.
    assert rows(Sheet(3, lines))[1][1:5] == (1, 1.5, 0, 1)


def test_points_count_at_once_and_tie_breaks_when_the_round_is_over():
    waiting = EVENT._replace(lines=(*EVENT.lines[:-1], Line(3, (2,), (4,))))
    after_two = {row[1]: row[3:] for row in rows(EVENT._replace(lines=EVENT.lines[:6]))}
    assert rows(waiting)[0][1:3] == (1, 2.5)
    assert {row[1]: row[3:] for row in rows(waiting)} == after_two


def test_the_organisers_points_are_used():
    points = Points(Decimal(3), Decimal(2), Decimal(1), Decimal("1.5"))
    totals = {row[1]: row[2] for row in rows(EVENT._replace(points=points))}
    assert totals == {1: 8, 2: 8, 3: 7, 4: 2, 5: 2.5}


def test_a_round_robin_looks_first_at_the_direct_encounter_unless_reordered():
    results = [(1, 4, "first"), (2, 3, "draw"), (4, 3, "draw"), (1, 2, "second")]
    results += [(2, 4, "draw"), (3, 1, "second")]
    lines = [Line(n // 2 + 1, (a,), (b,), Outcome(it)) for n, (a, b, it) in enumerate(results)]
    sheet = Sheet(4, tuple(lines))
    assert rows(sheet, round_robin.TIE_BREAKS, is_swiss=False) == [
        (1, 2, 2, 1, 2 + 0.5 + 0.5, 1),
        (2, 1, 2, 2, 1 + 1, 2),
        (3, 3, 1, 0, 1 + 0.5, 0),
        (3, 4, 1, 0, 1 + 0.5, 0),
    ]
    assert [row[1] for row in rows(sheet, (TieBreak.WINS,), is_swiss=False)] == [1, 2, 3, 4]
