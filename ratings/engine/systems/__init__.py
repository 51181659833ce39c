"""Rating systems, a file each. A system says where K and the expectation come from."""

from ratings.engine.rules import Rules
from ratings.engine.systems.base import System
from ratings.engine.systems.elo import Elo
from ratings.engine.systems.glicko import Glicko


def system_of(rules: Rules) -> System:
    return Elo(rules) if rules.system == "elo" else Glicko(rules)
