"""A format's rules through time."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ratings.engine.moments import BEGINNING, FOREVER, HOUR, Moment
from ratings.engine.rules import Rules


class Era(NamedTuple):
    """The rules in force from `starts` up to, but not at, `ends`."""

    starts: Moment
    ends: Moment
    rules: Rules


class Rulebook:
    def __init__(self, versions: Iterable[tuple[Moment, Rules]]) -> None:
        ordered = sorted(versions, key=lambda version: version[0])
        # The first rules reach back without limit.
        self._starts = [BEGINNING, *(starts for starts, _ in ordered[1:])]
        ends = [*self._starts[1:], FOREVER]
        self.eras = list(map(Era, self._starts, ends, (rules for _, rules in ordered)))
        self.has_decay = any(era.rules.decay_enabled for era in self.eras)
        limits = [era.rules.pair_limit for era in self.eras]
        #: How far back a pair's meetings can matter, under any of the rules.
        self.pair_memory = max((limit.hours * HOUR for limit in limits if limit), default=0)

    def era_at(self, moment: Moment) -> Era:
        return self.eras[bisect_right(self._starts, moment) - 1]

    def at(self, moment: Moment) -> Rules:
        return self.era_at(moment).rules

    def eras_from(self, since: Moment) -> list[Era]:
        """Those in force from `since` on, with the first cut to start then."""
        return [
            era._replace(starts=max(era.starts, since)) for era in self.eras if era.ends > since
        ]

    def changed(self, since: Moment, edit: Callable[[Era], Rules]) -> "Rulebook":
        """This rulebook with each era from `since` on edited. One that changes nothing goes."""
        versions = [(era.starts, era.rules) for era in self.eras if era.starts < since]
        for era in self.eras_from(since):
            rules = edit(era)
            if not versions or rules != versions[-1][1]:
                versions.append((era.starts, rules))
        return Rulebook(versions)
