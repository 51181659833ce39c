import pytest

from ratings.engine.eligibility import Conditions, reason_names
from ratings.engine.fold import Ladder
from ratings.engine.moments import BEGINNING, DAY, HOUR
from ratings.engine.presets import COMMUNITY, SKILL, TIERED
from ratings.engine.records import ChangeFields, Played, Record, VerdictFields
from ratings.engine.rulebook import Rulebook
from ratings.engine.sides import Seat

ALL_TIME = 1


def match(*results, at=0, kind="ranked", duration=600, voided=False, **seats):
    results = results or ("win", "loss")
    players = seats.get("players", range(1, len(results) + 1))
    handicaps = seats.get("handicaps", [1] * len(results))
    levels = seats.get("levels", [None] * len(results))
    conditions = Conditions(kind, voided, tuple(map(Seat, results, handicaps, levels)))
    return Played(0, at, duration, tuple(players), conditions)


def fold(rules, matches, *records):
    rulebook = rules if isinstance(rules, Rulebook) else Rulebook([(BEGINNING, rules)])
    ladder = Ladder(rulebook, ALL_TIME, [])
    ladder.records[ALL_TIME].update(enumerate(records, start=1))
    verdicts = list(map(VerdictFields._make, ladder.play(matches)[ALL_TIME]))
    reasons = [list(reason_names(verdict.reasons)) for verdict in verdicts]
    changes = [ChangeFields(*change) for verdict in verdicts for change in verdict.changes]
    return reasons, changes, ladder.records[ALL_TIME]


def moves(rules, played, *records):
    return [c.rating_after - c.rating_before for c in fold(rules, [played], *records)[1]]


@pytest.mark.parametrize(
    ("rules", "earlier_matches", "rating", "k"),
    [
        (TIERED, 9, 1000, 40),
        (TIERED, 10, 1000, 24),
        (SKILL, 29, 1000, 40),
        (SKILL, 30, 1000, 20),
        (SKILL, 29, 2400, 40),
        (SKILL, 30, 2399, 20),
        (SKILL, 30, 2400, 10),
        (SKILL, 5000, 2399, 20),
        (COMMUNITY, 5000, 3000, 40),
    ],
)
def test_k_depends_on_the_matches_and_rating_before(rules, earlier_matches, rating, k):
    _, changes, _ = fold(rules, [match()], Record(rating, earlier_matches))
    assert changes[0].k == k


def test_a_player_who_falls_under_2400_returns_to_k_20():
    _, changes, _ = fold(SKILL, [match("loss", "win")] * 2, Record(2400, 50), Record(2400, 50))
    assert [change.k for change in changes[::2]] == [10, 20]


def test_each_side_uses_its_own_k():
    assert moves(TIERED, match(), Record(1000, 0), Record(1000, 10)) == [20, -12]


@pytest.mark.parametrize(
    ("rules", "rating", "after"),
    [
        (TIERED, 21, 1),
        (TIERED, 20, 0),
        (TIERED, 19, 0),
        (SKILL, 22, 2),
        (SKILL, 21, 1),
        (SKILL, 20, 1),
    ],
)
def test_a_rating_stops_at_the_floor_and_shows_the_real_change(rules, rating, after):
    _, _, records = fold(rules, [match()], Record(rating), Record(rating))
    assert (records[1].change, records[2].rating, records[2].change) == (20, after, after - rating)


def test_leaving_loses():
    assert moves(TIERED, match("abandoned", "win")) == [-20, 20]


@pytest.mark.parametrize(
    ("level", "rating", "gain"),
    [(1, 1025, 20), (1, 1026, 0), (2, 1050, 20), (2, 1051, 0), (3, 1051, 20)],
)
@pytest.mark.parametrize("defeat", ["loss", "abandoned"])
@pytest.mark.parametrize("winner_level", [None, 9])
def test_a_win_over_a_beginner_ai_is_rated_up_to_the_limit(
    level, rating, gain, defeat, winner_level
):
    won_first = match("win", defeat, levels=[winner_level, level])
    won_second = match(defeat, "win", levels=[level, winner_level])
    assert moves(SKILL, won_first, Record(rating), Record(rating)) == [gain, -gain]
    assert moves(SKILL, won_second, Record(rating), Record(rating)) == [-gain, gain]


def test_a_limited_win_still_counts_as_a_match_and_a_win():
    reasons, changes, records = fold(SKILL, [match(levels=[None, 1])], Record(1200))
    assert (reasons, changes[0].k, records[1].wins, records[1].played) == ([[]], 0, 1, 1)


@pytest.mark.parametrize(("results", "loss"), [(("draw", "draw"), -10), (("loss", "win"), -30)])
def test_draws_and_losses_against_a_beginner_are_always_rated(results, loss):
    assert moves(SKILL, match(*results, levels=[None, 1]), Record(1200)) == [loss, -loss]


@pytest.mark.parametrize(
    ("rules", "played", "reasons"),
    [
        (TIERED, match(voided=True), ["void"]),
        (TIERED, match("win"), ["not_1v1"]),
        (TIERED, match("win", "win", "loss"), ["not_1v1"]),
        (TIERED, match(players=[1, 1]), ["self_play"]),
        (TIERED, match(kind="casual"), ["kind"]),
        (SKILL, match(kind="bot"), []),
        (COMMUNITY, match(kind="custom"), []),
        *[
            (rules, match(kind=kind), ["kind"])
            for rules in (TIERED, SKILL, COMMUNITY)
            for kind in ("practice", "local", "training")
        ],
        (TIERED, match(levels=[None, 3]), ["ai"]),
        (SKILL, match(levels=[4, 3]), []),
        (TIERED, match("draw", "draw"), []),
        (COMMUNITY, match("draw", "draw"), ["draw"]),
        (TIERED, match("abandoned", "abandoned"), ["both_abandoned"]),
        (TIERED, match(handicaps=[1, 0.5]), []),
        (COMMUNITY, match(handicaps=[1, 0.5]), ["handicap"]),
        (COMMUNITY, match(duration=299), ["too_short"]),
        (COMMUNITY, match(duration=300), []),
        (
            COMMUNITY,
            match("draw", "draw", kind="local", duration=1, handicaps=[2, 1], levels=[1, None]),
            ["kind", "ai", "draw", "handicap", "too_short"],
        ),
    ],
)
def test_an_excluded_match_has_every_reason_and_changes_nothing(rules, played, reasons):
    found, changes, records = fold(rules, [played])
    assert found == [reasons]
    assert (len(changes), len(records)) == ((0, 0) if reasons else (2, 2))


@pytest.mark.parametrize(("fifth_at", "reasons"), [(DAY - 1, ["farming"]), (DAY, [])])
def test_a_fifth_rematch_counts_from_exactly_24_hours_after_the_first(fifth_at, reasons):
    rematches = [match(at=n * HOUR, players=[1, 2] if n % 2 else [2, 1]) for n in range(4)]
    assert fold(COMMUNITY, [*rematches, match(at=fifth_at)])[0] == [[], [], [], [], reasons]


def test_only_counted_matches_use_up_the_pair_limit():
    matches = [match(duration=1)] * 4 + [match()] * 5 + [match(players=[1, 3]), match(duration=1)]
    assert fold(COMMUNITY, matches)[0][4:] == [[], [], [], [], ["farming"], [], ["too_short"]]


def test_a_new_pair_limit_sees_the_meetings_before_it():
    rulebook = Rulebook([(0, COMMUNITY.replace(pair_limit=None)), (HOUR, COMMUNITY)])
    assert fold(rulebook, [match()] * 5 + [match(at=HOUR)])[0] == [[]] * 5 + [["farming"]]


def test_a_match_is_judged_by_the_rules_in_force_when_it_ended():
    rulebook = Rulebook([(0, COMMUNITY), (DAY, COMMUNITY.replace(k_schedule=10))])
    _, changes, _ = fold(rulebook, [match(at=-DAY), match(at=DAY - 1), match(at=DAY)])
    assert [change.k for change in changes[::2]] == [40, 40, 10]


def test_a_record_keeps_its_peak_and_streaks():
    results = [("win", "loss")] * 3 + [("draw", "draw"), ("win", "loss")] + [("loss", "win")] * 2
    _, changes, records = fold(TIERED, [match(*pair) for pair in results])
    assert [change.streak for change in changes[::2]] == [1, 2, 3, 0, 1, -1, -2]
    assert (records[1].best_streak, records[1].peak) == (3, 1063)
