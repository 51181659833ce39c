"""The geometry of a calibration chart: what favourites were given, against what they scored."""

from collections.abc import Mapping, Sequence
from math import floor, sqrt
from typing import Any

from ratings.tuning.trials import Band

_WIDTH, _HEIGHT = 300, 240


def calibration_chart(series: Mapping[str, Sequence[Band]]) -> dict[str, Any] | None:
    if not (bands := [band for each in series.values() for band in each]):
        return None
    lowest = min(5, floor(10 * min(band.scored for band in bands)))  # in tenths
    most = max(band.meetings for band in bands)

    def x(chance: float) -> int:
        return round(_WIDTH * (2 * chance - 1))

    def y(share: float) -> int:
        return round(_HEIGHT * (1 - share) / (1 - lowest / 10))

    def dot(band: Band) -> dict[str, Any]:
        return {
            "x": x(band.predicted),
            "y": y(band.scored),
            "radius": round(2 + 5 * sqrt(band.meetings / most)),
            "words": f"given {band.predicted:.0%}, scored {band.scored:.0%} in {band.meetings:,}",
        }

    return {
        "columns": [(x(tenths / 10), 10 * tenths) for tenths in range(5, 11)],
        "rows": [(y(tenths / 10), 10 * tenths) for tenths in range(lowest, 11)],
        "even": y(0.5),
        "series": [(name, list(map(dot, each))) for name, each in series.items()],
    }
