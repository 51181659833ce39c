"""The tournaments' sweeps."""

from datetime import datetime

from matchmaking.tournaments.advancing import advance
from matchmaking.tournaments.models import TournamentFixture
from matchmaking.tournaments.rounds import end_forgotten_nights
from ratings.jobs.sweeps import isolated, sweep


@sweep(lock="tournaments")
def advance_tournaments(now: datetime) -> None:
    """Take up the results whose process stopped between storing them and advancing."""
    news = TournamentFixture.objects.filter(has_news=True)
    for key in set(news.values_list("tournament", flat=True)):
        with isolated(key):
            advance(key, now)


@sweep()
def end_club_nights(now: datetime) -> None:
    end_forgotten_nights(now)
