from ratings.engine.eligibility import reason_names
from ratings.models import Verdict


def reasons_of(match):
    """Why a rated match is excluded. There are none if it counts."""
    return reason_names(Verdict.objects.get(scope=match.format.all_time_id, match=match).reasons)
