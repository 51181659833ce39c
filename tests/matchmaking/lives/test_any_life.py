"""Fixtures in random histories. `--histories N` runs N longer ones of each kind."""

import logging

import pytest

from ratings.models.fixtures import Fixture, FixtureSeat, Origin
from tests.concurrency import all_at_once
from tests.matchmaking.lives import checks
from tests.matchmaking.lives.club import Club
from tests.matchmaking.lives.steps import OPENINGS, prepare


def pytest_generate_tests(metafunc):
    count = metafunc.config.getoption("--histories")
    usual = [1] if "transactional_db" in metafunc.fixturenames else [1, 2]
    metafunc.parametrize("seed", range(1, count + 1) if count else usual)


@pytest.fixture
def length(pytestconfig):
    return 120 if pytestconfig.getoption("--histories") else 25


@pytest.fixture
def club(seed, clock, caplog):
    """An odd seed plays singles, and an even one doubles."""
    yield Club(seed, team_size=2 - seed % 2)
    # A sweep logs what goes wrong, and carries on.
    assert not [one for one in caplog.get_records("call") if one.levelno >= logging.ERROR]


def states():
    return dict(Fixture.objects.values_list("pk", "state"))


def take(step):
    answer = step.take()
    status = getattr(answer, "status_code", "")
    print(f"{step.about} {status}\n", end="")  # Pytest shows it after a failure.
    assert not status or status < 500


def take_and_check(club, step):
    before = states()
    FixtureSeat.objects.update(has_news=False)  # Everyone has read their news.
    take(step)
    checks.check_rated_once(club)
    checks.check_in_one_place()
    changed = [key for key, state in states().items() if state != before.get(key)]
    for fixture in Fixture.objects.filter(pk__in=changed).order_by("pk"):
        print(f"    {fixture} of origin {fixture.origin} is now {fixture.state}")
        checks.check_told(club, fixture, before.get(fixture.pk), step.actor)
        checks.check_pages_agree(club, fixture)


def test_fixtures_in_any_order(db, club, clock, length):
    earlier = []
    for kind in OPENINGS:
        clock.shift(20)
        earlier.append(prepare(club, kind))
        take_and_check(club, earlier[-1])
    assert set(Fixture.objects.values_list("origin", flat=True)) == set(Origin)
    for _ in range(length):
        clock.shift(20)
        earlier.append(prepare(club))
        is_stale = club.dice.random() < 0.25
        take_and_check(club, club.dice.choice(earlier[-6:]) if is_stale else earlier[-1])
    checks.check_nobody_is_stuck(club)


def test_fixtures_when_steps_race(transactional_db, club, clock, length):
    """Three steps are aimed at one fixture, and one of them is sent twice."""
    for kind in OPENINGS * (length // 25):
        take(prepare(club, kind))
        club.focus = Fixture.objects.latest("pk")
        for _ in range(3):
            clock.shift(20)
            steps = [prepare(club) for _ in range(3)]
            print("At once:")
            all_at_once(*(lambda step=step: take(step) for step in [*steps, steps[0]]))
            club.focus.refresh_from_db()
            checks.check_rated_once(club)
            checks.check_in_one_place()
        checks.check_pages_agree(club, club.focus)
    checks.check_nobody_is_stuck(club)
