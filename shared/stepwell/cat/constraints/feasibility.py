"""Refusing a blueprint that a bank cannot meet."""

import numpy as np

from stepwell.arrays import Mask
from stepwell.cat.constraints.next_step import CatConstraints
from stepwell.errors import InputError


def check_feasible(constraints: CatConstraints, available: Mask) -> None:
    """Raise `InputError` if the available items cannot meet the blueprint at its full length.

    No default is refused. Nor is a plain test that is longer than its bank: it ends with the bank exhausted.
    """
    blueprint, available = constraints.blueprint, available & constraints.bank
    if not (available & ~constraints.reserved).any():
        why = (
            "all are on trial. Ask for no trials, or name trial items" if available.any() else "none is left. Add items"
        )
        raise InputError(f"The test has no item to score: {why}.")
    scorable, needs, trials = constraints.scorable & available, constraints.needs.tolist(), blueprint.trials or 0
    for (concept, _), members, need in zip(blueprint.targets, scorable, needs, strict=False):
        _check_supply(constraints, members, need, f"questions on {concept!r}", "Lower its target")
    if blueprint.targets or blueprint.enemies or (blueprint.max_exposure or 1) < 1:
        _check_supply(constraints, np.asarray(scorable.any(axis=0)), blueprint.max_items, "questions", "Shorten it")
    reserved = constraints.reserved & available
    if trials:
        _check_supply(constraints, reserved, trials, "trial questions", "Ask for fewer, name trial items")


def _check_supply(constraints: CatConstraints, items: Mask, need: int, what: str, remedy: str) -> None:
    count, ceiling = int(items.sum()), constraints.blueprint.max_exposure or 1
    needs = f"At its full length the test needs {need} {what}"
    if count < need:
        raise InputError(f"{needs}, and the items available for that are {count}. {remedy}, or add items.")
    if (apart := _max_compatible_items(constraints, items, need)) < need:
        raise InputError(f"{needs}, and of the {count} items only {apart} can appear together. {remedy}, or add items.")
    if ceiling * count < need - 1e-9:
        raise InputError(
            f"{needs} from {count} items, so some item must be in at least {need / count:.1%} of the tests, and "
            f"max_exposure is {ceiling:g}. Raise that, or add items."
        )
    if ceiling < 1 and (most := _solve_packing(constraints, items, ceiling, whole=False)) < need - 1e-9:
        raise InputError(
            f"{needs}, and with these enemies max_exposure {ceiling:g} allows {most:.1f}. Raise that, or add items."
        )


def _max_compatible_items(constraints: CatConstraints, items: Mask, enough: int) -> int:
    """Return the most items that can appear together, up to `enough`. A greedy pass nearly always settles it."""
    groups = constraints.groups.tocsc()
    rivals = groups.T @ (constraints.groups @ items.astype(np.int32))
    taken, count = np.zeros(groups.shape[0], dtype=np.bool_), 0
    for item in np.flatnonzero(items)[np.argsort(rivals[items], kind="stable")]:
        if count >= enough:
            return count
        if not taken[its := groups.indices[groups.indptr[item] : groups.indptr[item + 1]]].any():
            taken[its], count = True, count + 1
    return count if count >= enough else max(count, round(_solve_packing(constraints, items, 1.0, whole=True)))


def _solve_packing(constraints: CatConstraints, items: Mask, each: float, *, whole: bool) -> float:
    """Return the most questions that a test can have on average, if no item is in over `each` of the tests."""
    grouped = items & (constraints.groups.sum(axis=0) > 0)
    alone, ones = each * np.count_nonzero(items & ~grouped), np.ones(np.count_nonzero(grouped))
    if not len(ones):
        return float(alone)
    # Slow to load, and only a bank with groups needs it.
    from scipy.optimize import Bounds, LinearConstraint, milp

    one_of_each = LinearConstraint(constraints.groups[:, np.flatnonzero(grouped)].astype(np.float64), ub=1)
    integral = np.full(len(ones), whole, dtype=np.int32)
    found = milp(
        -ones, integrality=integral, bounds=Bounds(0, each), constraints=one_of_each, options={"time_limit": 1}
    )
    return float(alone + (0 if found.fun is None else -found.fun))
