"""The rules that flag an item. Each asks for an effect that matters, and for statistical significance.

All tests but the chi-square are one-sided. A slope that is significantly negative shows a wrong key without replies.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtrc, chdtrc, stdtr

from stepwell.arrays import Mask
from stepwell.measurement.calibration import FEW_RESPONSES, FLAT, FLAT_SLOPE, Calibration
from stepwell.measurement.item_analysis.distractors import OptionStatistics
from stepwell.measurement.item_analysis.fit_statistics import ItemFitStatistics

WRONG_KEY = "probably keyed wrongly"
SUGGESTED_KEY = "suggested key: "
MISFIT = "does not fit the model"

_ALPHA, _Z = 0.05, 1.645
_STRICT_ALPHA, _STRICT_Z = 0.001, 3.09
_MAX_INFIT, _MAX_OUTFIT, _MAX_GAP = 1.2, 1.5, 0.1


def suggested_key(options: Sequence[OptionStatistics]) -> OptionStatistics | None:
    """Return the wrong option, if any, that behaves more like a right answer than the key does.

    Its learners are abler than those who were marked right; they are significantly abler than all the others, allowing
    for the number of options tried; and the ablest third give it significantly more often than the key. A tempting
    distractor of a hard item passes the last test, and a near miss may pass the second, but not all three.
    """
    total = sum(option.count for option in options)
    if total < FEW_RESPONSES:
        return None
    keyed = [option for option in options if option.keyed and option.count]
    right = sum(option.count for option in keyed)
    ability = sum(option.ability * option.count for option in keyed) / right if right else -math.inf
    ablest_right = sum(option.ablest for option in keyed)
    rivals = [option for option in options if option.is_one_answer and option.count and not option.keyed]

    def passes(option: OptionStatistics) -> bool:
        ablest, r = option.ablest, option.correlation
        return bool(
            option.ability > ability
            and stdtr(total - 2, -r * math.sqrt((total - 2) / max(1 - r**2, 1e-9))) < _ALPHA / len(rivals)
            and ablest > ablest_right
            and bdtrc(ablest - 1, ablest + ablest_right, 0.5) < _ALPHA
        )

    return max(filter(passes, rivals), key=lambda option: option.correlation, default=None)


def all_flags(
    calibration: Calibration, statistics: ItemFitStatistics, suggested: Sequence[OptionStatistics | None]
) -> tuple[tuple[str, ...], ...]:
    """Return each item's flags, a wrong key first. A wrong key or a flat curve explains any misfit."""
    enough = calibration.responses >= FEW_RESPONSES
    slope, error = statistics.slope, statistics.slope_error
    backward = enough & (slope < -_STRICT_Z * error)
    # A common slope, or a prior that keeps slopes positive, hides a flat item from the calibration.
    flat = enough & (slope < FLAT_SLOPE) & (slope + _Z * error < 2 * FLAT_SLOPE)
    misfit = enough & _misfits(statistics)
    flags = []
    for item, (given, option) in enumerate(zip(calibration.flags, suggested, strict=True)):
        key = (WRONG_KEY, SUGGESTED_KEY + option.label) if option else (WRONG_KEY,) * bool(backward[item])
        found = [*key, *given, *[FLAT] * bool(flat[item])]
        if misfit[item] and not key and FLAT not in found:
            found.append(MISFIT)
        flags.append(tuple(dict.fromkeys(found)))
    return tuple(flags)


def _misfits(statistics: ItemFitStatistics) -> Mask:
    """Mark the items with a high infit or outfit, or whose groups' observed rates stray from the curve."""
    groups = statistics.groups
    # The normal approximation needs a few of the rarer answers to be expected.
    tested = groups.size * np.minimum(groups.expected, 1 - groups.expected) >= 3
    gap = np.where(tested, groups.observed - groups.expected, 0)
    chi_square = np.where(tested, (gap / groups.error) ** 2, 0).sum(axis=1)
    strays = (groups.size * gap**2).sum(axis=1) > _MAX_GAP**2 * groups.size.sum(axis=1)
    return np.asarray(
        (strays & (chdtrc(tested.sum(axis=1), chi_square) < _STRICT_ALPHA))
        | ((statistics.infit > _MAX_INFIT) & (statistics.infit_z > _STRICT_Z))
        | ((statistics.outfit > _MAX_OUTFIT) & (statistics.outfit_z > _STRICT_Z))
    )
