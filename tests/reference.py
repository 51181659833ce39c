"""The rules once more, as plainly as they can be written, sharing no code with the engine."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

SCORES = {"win": Decimal(1), "draw": Decimal("0.5"), "loss": Decimal(0), "abandoned": Decimal(0)}


@dataclass
class Logged:
    id: str
    ended_at: datetime
    players: list
    results: list
    levels: list
    kind: str = "ranked"
    duration: int = 600
    voided: bool = False


@dataclass
class Career:
    rating: int
    carried: int = 0
    last_played: datetime | None = None
    matches: list = field(default_factory=list)  # of (score, change, opponent's rating)

    def summary(self):
        scores, changes, opponents = zip(*self.matches, strict=True)
        record = [scores.count(SCORES[result]) for result in ("win", "loss", "draw")]
        return (self.rating, changes[-1], self.carried + len(scores), *record, sum(opponents))


def nearest(number):
    return int(round(Decimal(number), 12).quantize(1, ROUND_HALF_UP))


class Reference:
    """`versions` pairs the time from which rules apply with those rules, the first with None."""

    def __init__(self, log, versions, seasons, now):
        self.versions = versions
        self.careers = {scope: {} for scope in ["", *seasons]}
        self.counted = []
        for match in sorted(log, key=lambda match: match.ended_at):
            if self.counts(match):
                self.counted.append(match)
                for slug, (starts, ends) in seasons.items():
                    if starts <= match.ended_at < ends:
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
        return not (
            match.voided
            or match.players[0] == match.players[1]
            or match.kind not in rules.counted_kinds
            or (any(match.levels) and not rules.rate_ai)
            or ("draw" in match.results and not rules.allow_draws)
            or set(match.results) == {"abandoned"}
            or match.duration < (rules.min_duration or 0)
            or (limit and len(recent) >= limit.matches)
        )

    def all_time(self, player, match):
        start = self.rules_at(match.ended_at).start_rating
        return self.careers[""].setdefault(player, Career(start))

    def in_season(self, slug, player, match):
        rules, so_far = self.rules_at(match.ended_at), self.all_time(player, match)
        rating = nearest(
            rules.start_rating + rules.season_carry * (so_far.rating - rules.start_rating)
        )
        carried = len(so_far.matches) if rules.season_carry == 1 else 0
        career = self.careers[slug].setdefault(player, Career(rating, carried))
        self.decay(career, match.ended_at)
        return career

    def decay(self, career, until):
        idle_days = (until - career.last_played).days if career.last_played else 0
        for day in range(1, idle_days + 1):
            rules = self.rules_at(career.last_played + timedelta(days=day))
            if rules.decay_enabled and day > rules.decay_grace_days:
                lowest = min(career.rating, rules.decay_floor)
                career.rating = max(lowest, career.rating - rules.decay_per_day)

    def rate(self, match, careers):
        rules = self.rules_at(match.ended_at)
        before = [career.rating for career in careers]
        limited = any(
            result == "win" and rating > rules.beginner_limits.get(level, rating)
            for result, rating, level in zip(match.results, before, match.levels[::-1], strict=True)
        )
        for career, opponent, result in zip(careers, before[::-1], match.results, strict=True):
            own, played = career.rating, career.carried + len(career.matches)
            k = next(
                step.k
                for step in rules.k_schedule
                if played < (step.under_matches or 10**9) and own < (step.under_rating or 10**9)
            )
            expected = 1 / (1 + 10 ** (Decimal(opponent - own) / rules.divisor))
            if not limited:
                career.rating = max(rules.floor, own + nearest(k * (SCORES[result] - expected)))
            career.last_played = match.ended_at
            career.matches.append((SCORES[result], career.rating - own, opponent))
