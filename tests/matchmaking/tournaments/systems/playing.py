"""Random results for the property tests."""

from matchmaking.tournaments.systems.sheet import FORFEITS, PLAYED, Outcome

SIZES = range(2, 66)


def any_outcome(rng):
    return rng.choices([*PLAYED, *FORFEITS], [40, 35, 15, 1, 4, 4, 1])[0]


def with_results(sheet, lines, rng):
    played = [line._replace(outcome=line.outcome or any_outcome(rng)) for line in lines]
    return sheet._replace(lines=(*sheet.lines, *played))


def with_a_correction(sheet, rng):
    lines = list(sheet.lines)
    if matches := [n for n, line in enumerate(lines) if line.second]:
        chosen = rng.choice(matches)
        lines[chosen] = lines[chosen]._replace(outcome=any_outcome(rng))
    return sheet._replace(lines=tuple(lines))


def everyone_in(lines):
    return sorted(one for line in lines for one in line.first + line.second)


def favourite_wins(line):
    return line._replace(outcome=Outcome.FIRST if line.first < line.second else Outcome.SECOND)
