"""The rules once more, as plainly as they can be written, sharing no code with the engine."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from math import log, log2, pi, sqrt
from statistics import fmean


@dataclass
class Logged:
    """Each list is by seat."""

    id: str
    ended_at: datetime
    players: list
    results: list
    levels: list
    kind: str = "ranked"
    duration: int = 600
    voided: bool = False
    teams: list | None = None
    places: list | None = None
    advantaged: list | None = None
    substitutes: list | None = None
    parts: list | None = None
    parties: list | None = None

    @property
    def sides(self):
        teams = self.teams or range(len(self.players))
        return [[n for n, own in enumerate(teams) if own == team] for team in dict.fromkeys(teams)]

    def starters(self, side):
        return [seat for seat in side if not (self.substitutes and self.substitutes[seat])]

    def part(self, seat):
        return self.parts[seat] if self.parts and self.results[seat] != "abandoned" else 1

    def was_left(self, seat, side):
        """Whether a starter left this player's side, and nobody of their own party did."""
        leavers = [other for other in side if self.results[other] == "abandoned"]
        party = self.parties and self.parties[seat]
        return (
            seat not in leavers
            and self.starters(leavers)
            and not (party and any(self.parties[other] == party for other in leavers))
        )

    def finish(self, side):
        stayed = [seat for seat in side if self.results[seat] != "abandoned"]
        if not stayed:
            return 10**9
        if self.places:
            return self.places[stayed[0]]
        return ["win", "draw", "loss"].index(self.results[stayed[0]])


@dataclass
class Career:
    rating: int
    deviation: float | None = None
    carried: int = 0
    last_played: datetime | None = None
    matches: list = field(default_factory=list)  # of (outcome, change, opponents' rating)

    def summary(self):
        outcomes, changes, opponents = zip(*self.matches, strict=True)
        record = [outcomes.count(outcome) for outcome in ("win", "loss", "draw")]
        played, deviation = (
            self.carried + len(outcomes),
            self.deviation and round(self.deviation * 100),
        )
        return (self.rating, changes[-1], played, *record, sum(opponents), deviation)


def nearest(number):
    return int(round(Decimal(number), 9).quantize(1, ROUND_HALF_UP))


class Reference:
    """`versions` pairs the time from which rules apply with those rules, the first with None."""

    def __init__(self, log, versions, seasons, now, starts=None):
        self.versions, self.starts = versions, starts or {}
        self.careers = {scope: {} for scope in ["", *seasons]}
        self.counted = []
        for match in sorted(log, key=lambda match: match.ended_at):
            if self.counts(match):
                self.counted.append(match)
                for slug, (begins, ends) in seasons.items():
                    if begins <= match.ended_at < ends:
                        self.rate(match, [self.in_season(slug, p, match) for p in match.players])
                self.rate(match, [self.all_time(p, match) for p in match.players])
        for slug, (_, ends) in seasons.items():
            for career in self.careers[slug].values():
                self.decay(career, min(now, ends))

    def tables(self):
        return {
            (scope, player): career.summary()
            for scope, careers in self.careers.items()
            for player, career in careers.items()
        }

    def rules_at(self, when):
        return [rules for since, rules in self.versions if since is None or since <= when][-1]

    def counts(self, match):
        rules = self.rules_at(match.ended_at)
        limit = rules.pair_limit
        recent = [
            earlier
            for earlier in self.counted
            if limit
            and set(earlier.players) == set(match.players)
            and match.ended_at - earlier.ended_at < timedelta(hours=limit.hours)
        ]
        sizes = [len(match.starters(side)) for side in match.sides]
        return not (
            match.voided
            or len(set(match.players)) < len(match.players)
            or (len(set(sizes)) > 1 and rules.size_advantage is None)
            or (rules.sides[1] == 2 and rules.team_size[1] == 1 and len(match.players) != 2)
            or not rules.sides[0] <= len(sizes) <= rules.sides[1]
            or not rules.team_size[0] <= min(sizes) <= max(sizes) <= rules.team_size[1]
            or match.kind not in rules.counted_kinds
            or (any(match.levels) and not rules.rate_ai)
            or (len(set(map(match.finish, match.sides))) == 1 and not rules.allow_draws)
            or set(match.results) == {"abandoned"}
            or match.duration < (rules.min_duration or 0)
            or (limit and len(recent) >= limit.matches)
        )

    def all_time(self, player, match):
        start = self.starts.get(player, [self.rules_at(match.ended_at).start_rating])
        return self.careers[""].setdefault(player, Career(*start))

    def in_season(self, slug, player, match):
        rules, so_far = self.rules_at(match.ended_at), self.all_time(player, match)
        if career := self.careers[slug].get(player):
            self.decay(career, match.ended_at)
        elif rules.season_carry == 1:
            career = Career(
                so_far.rating, so_far.deviation, len(so_far.matches), so_far.last_played
            )
        else:
            lead = so_far.rating - rules.start_rating
            career = Career(nearest(rules.start_rating + rules.season_carry * lead))
        return self.careers[slug].setdefault(player, career)

    def decay(self, career, until):
        idle_days = (until - career.last_played).days if career.last_played else 0
        for day in range(1, idle_days + 1):
            rules = self.rules_at(career.last_played + timedelta(days=day))
            if rules.decay_enabled and day > rules.decay_grace_days:
                lowest = min(career.rating, rules.decay_floor)
                career.rating = max(lowest, career.rating - rules.decay_per_day)

    def rate(self, match, careers):
        rules, sides = self.rules_at(match.ended_at), match.sides
        before = [career.rating for career in careers]
        variances = [self.variance(career, rules, match.ended_at) for career in careers]
        q = log(10) / rules.divisor
        u = {seat: match.part(seat) / sum(map(match.part, side)) for side in sides for seat in side}

        def strength(side):
            is_ahead = match.advantaged and any(match.advantaged[seat] for seat in side)
            return (
                sum(u[seat] * before[seat] for seat in side)
                + (rules.advantage if is_ahead else 0)
                + (rules.size_advantage or 0) * log2(len(match.starters(side)))
            )

        def v(side):
            return sum(u[seat] ** 2 * variances[seat] for seat in side)

        limited = len(careers) == 2 and any(
            match.finish([own]) < match.finish([other])
            and before[own] > rules.beginner_limits.get(match.levels[other], before[own])
            for own, other in ((0, 1), (1, 0))
        )
        for ours in sides:
            others = [side for side in sides if side != ours]
            leads = [match.finish(side) - match.finish(ours) for side in others]
            for seat in ours:
                career, has_left = careers[seat], match.results[seat] == "abandoned"
                unsure = v(ours) - u[seat] ** 2 * variances[seat] + fmean(map(v, others))
                g = 1 / sqrt(1 + 3 * q**2 * unsure / pi**2)
                e = [
                    1 / (1 + 10 ** (g * (strength(s) - strength(ours)) / rules.divisor))
                    for s in others
                ]
                if rules.system == "glicko":
                    w = 3 * (len(sides) - 1) / (len(sides) + 1)
                    learnt = w * (q * g * u[seat]) ** 2 * fmean(x * (1 - x) for x in e)
                    after = max(rules.min_deviation**2, 1 / (1 / variances[seat] + learnt))
                    k = max(1, nearest(w * q * g * after * u[seat]))
                    career.deviation = (
                        nearest(100 * sqrt(variances[seat] if limited else after)) / 100
                    )
                else:
                    played = match.part(seat) / max(map(match.part, ours))
                    k = max(1, nearest(self.scheduled_k(career, rules) * played))
                    career.deviation = None
                score = 0 if has_left else fmean(0.5 if not lead else lead > 0 for lead in leads)
                if score < fmean(e) and match.was_left(seat, ours):
                    k = nearest(k * (1 - rules.leaver_relief))
                if not limited:
                    career.rating = max(rules.floor, before[seat] + nearest(k * (score - fmean(e))))
                outcome = "loss" if has_left or min(leads) < 0 else "win" if min(leads) else "draw"
                opponents = nearest(fmean(before[other] for side in others for other in side))
                career.last_played = match.ended_at
                career.matches.append((outcome, career.rating - before[seat], opponents))

    @staticmethod
    def variance(career, rules, when):
        if rules.system == "elo":
            return 0
        days = (when - (career.last_played or when)) / timedelta(days=1)
        grown = (career.deviation or rules.start_deviation) ** 2 + rules.drift**2 * days
        return min(rules.start_deviation**2, grown)

    @staticmethod
    def scheduled_k(career, rules):
        played = career.carried + len(career.matches)
        return next(
            step.k
            for step in rules.k_schedule
            if played < (step.under_matches or 10**9)
            and career.rating < (step.under_rating or 10**9)
        )
