"""Calibration: estimating item parameters from a log, under the Rasch, 2PL, 3PL or graded response model."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from stepwell.arrays import Floats, Indices
from stepwell.course.frames import Tabular
from stepwell.course.items import Parameters, Threshold
from stepwell.course.log import RIGHT_FROM, Log
from stepwell.errors import InputError
from stepwell.measurement.ability import abilities
from stepwell.measurement.estimation import em
from stepwell.measurement.estimation.constraints import ParameterConstraints
from stepwell.measurement.estimation.likelihood import GUESS, INTERCEPT, SLOPE
from stepwell.measurement.estimation.posterior import ResponsePatterns
from stepwell.measurement.estimation.score_levels import observed_thresholds
from stepwell.measurement.estimation.standard_errors import standard_errors
from stepwell.measurement.irt import ItemParameters

MODELS = ("rasch", "2pl", "3pl", "graded")
MIN_ITEMS = 3
MIN_LEARNERS = 5
FEW_RESPONSES = 30
FLAT_SLOPE = 0.3

TOO_FEW = "too few responses"
ALL_RIGHT = "everyone right"
ALL_WRONG = "everyone wrong"
FLAT = "does not discriminate"
NEEDS_PRIORS = "no finite estimate without priors"


class TooLittleData(InputError):
    """The log has too few items or learners to calibrate."""


class NoAnchors(InputError):
    """None of the anchors was answered in the log."""


@dataclass(frozen=True, eq=False)
class Calibration(Tabular):
    """A fit of item `parameters`. The standard errors, `responses` and `flags` follow the log's `item_ids`.

    `responses` counts first attempts, and `flags` say in words what is amiss. `log_likelihood` is marginal, and leaves
    out the priors. `converged` means that a cycle moved no parameter by 1e-5. `fit_seconds` is the CPU time of the
    estimation, without compiling or standard errors. Those are approximate unless `exact_errors`, and 0 for what was
    not estimated. `se_thresholds` is laid out as `parameters.difficulties`. The learners' abilities have the `mean` and
    `sd` given, which only anchors move from 0 and 1.
    """

    parameters: ItemParameters
    se_a: Floats
    se_b: Floats
    se_c: Floats
    se_thresholds: Floats
    responses: Indices
    flags: tuple[tuple[str, ...], ...]
    log_likelihood: float
    converged: bool
    fit_seconds: float
    exact_errors: bool = True
    mean: float = 0.0
    sd: float = 1.0

    @property
    def is_plausible(self) -> bool:
        """Whether `sd` is believable. Anchors that do not fit the responses make it very small or very large."""
        return 0.2 < self.sd < 5

    def to_polars(self) -> pl.DataFrame:
        """Return a row for each item, with the columns that `stepwell calibrate` writes."""
        return self.table("3pl" if self.se_c.any() else "", {})

    def table(self, model: str, full_marks: Mapping[str, float]) -> pl.DataFrame:
        """Return a row for each item. The columns that every item `model` has come first."""
        from stepwell.course.files.result_tables import parameter_table

        table = parameter_table(self.parameters.by_id(), graded=model == "graded")
        flags = pl.Series(["; ".join(flags) or None for flags in self.flags], dtype=pl.String)
        columns = {"se_a": self.se_a, "se_b": self.se_b, "responses": self.responses, "flags": flags}
        errors = {f"se_b{n}": column for n, column in enumerate(self.se_thresholds.T, 1) if f"b{n}" in table.columns}
        if model == "3pl":
            errors["se_c"] = self.se_c
        if full_marks:
            most = [full_marks.get(item) for item in self.parameters.ids]
            table = table.with_columns(max=pl.Series(most, dtype=pl.Float64))
        parts = table[:, :4], pl.DataFrame(columns), table[:, 4:], pl.DataFrame(errors)
        return pl.DataFrame([column for part in parts for column in part]).fill_nan(None)


def calibrate(
    log: Log, *, model: str = "2pl", priors: bool = True, anchor: ItemParameters | None = None
) -> Calibration:
    """Fit item parameters to the log's first attempts, by marginal maximum likelihood.

    `model` is "rasch", "2pl", "3pl" or "graded". Mild `priors` steady the items with few responses. Ability is N(0, 1),
    unless `anchor` sets the scale: the log's items that it names keep those parameters, whatever their model. Raises
    `InputError` if the log has under 3 items or 5 learners, or no anchor was answered in it.
    """
    check_model(model)
    # Compile or load the kernels first, so that `fit_seconds` leaves that out.
    abilities(Log.of(["learner"], ["item"], 1.0), ItemParameters(("item",), np.ones(1), np.zeros(1), np.zeros(1)))
    started = time.process_time()
    attempts, items = log.first_attempts(), len(log.item_ids)
    responses = np.bincount(attempts.item, minlength=items).astype(np.int32)
    anchors = {} if anchor is None else anchor.by_id()
    anchored = np.array([item in anchors for item in log.item_ids], dtype=np.bool_)
    initial = _initial_parameters(attempts, anchors, graded=model == "graded")
    answers = ResponsePatterns.of(attempts, initial.levels)
    _check_log_size(int(np.count_nonzero(responses)), int(np.count_nonzero(answers.lengths > 1)))
    if anchor is not None and not initial.a[anchored & (responses > 0)].any():
        raise NoAnchors(
            "No anchor item has a first attempt in the log, so nothing sets the scale. Use the same item ids in both."
        )
    constraints = ParameterConstraints.of(
        initial.levels, anchored, initial.point, common_slope=model == "rasch", guessing=model == "3pl"
    )
    fit = em.fit(answers, constraints, priors=priors)
    seconds = time.process_time() - started

    sd, mean = (1.0, 0.0) if anchor is None else constraints.shared(fit.point).tolist()
    estimates = _estimates(fit, initial, responses, sd, mean)
    parameters = ItemParameters.from_ids({item: anchors.get(item, found) for item, found in estimates.items()})
    errors = standard_errors(fit)
    right = np.bincount(attempts.item[attempts.score >= RIGHT_FROM], minlength=items)
    wrong = responses - right
    raised = {
        TOO_FEW: responses < FEW_RESPONSES,
        ALL_RIGHT: (right > 0) & (wrong == 0),
        ALL_WRONG: (wrong > 0) & (right == 0),
        FLAT: (wrong > 0) & (right > 0) & (parameters.a < FLAT_SLOPE),
        NEEDS_PRIORS: fit.has_priors & (not priors),
    }
    return Calibration(
        parameters,
        se_a=errors.a,
        se_b=errors.b[np.arange(items), _first_right_threshold(initial)],
        se_c=errors.c,
        se_thresholds=np.where(initial.levels.used, errors.b, np.nan),
        responses=responses,
        flags=tuple(tuple(flag for flag, marked in raised.items() if marked[item]) for item in range(items)),
        log_likelihood=fit.posteriors.log_likelihood,
        converged=fit.converged,
        fit_seconds=seconds,
        exact_errors=errors.exact,
        mean=mean,
        sd=sd,
    )


def check_model(name: str) -> None:
    if name not in MODELS:
        raise InputError(f"There is no item model named {name[:100]!r}. Use one of: {', '.join(MODELS)}.")


def _check_log_size(items: int, learners: int) -> None:
    if items < MIN_ITEMS:
        raise TooLittleData(
            f"The log has too few items to calibrate: {items} with a usable first attempt, where at least "
            f"{MIN_ITEMS} are needed. Add responses to more items."
        )
    if learners < MIN_LEARNERS:
        raise TooLittleData(
            f"The log has too few learners to calibrate: {learners} with first attempts at two items or more, where "
            f"at least {MIN_LEARNERS} are needed. Add more learners' responses."
        )


def _initial_parameters(log: Log, anchors: Mapping[str, Parameters], *, graded: bool) -> ItemParameters:
    """Return the anchors as given, and the other items with their levels of credit but no estimates."""
    seen = observed_thresholds(log) if graded else [()] * len(log.item_ids)
    blank = (Parameters(thresholds=tuple(Threshold(score, 0.0) for score in scores)) for scores in seen)
    return ItemParameters.from_ids(
        {item: anchors.get(item, unknown) for item, unknown in zip(log.item_ids, blank, strict=True)}
    )


def _estimates(
    fit: em.EmFit, initial: ItemParameters, responses: Indices, sd: float, mean: float
) -> dict[str, Parameters]:
    """Return each item's parameters, on the scale where the learners have this `sd` and `mean`."""
    constraints = fit.constraints
    slope = np.copysign(np.maximum(np.abs(fit.point[:, SLOPE]), 1e-6), fit.point[:, SLOPE])
    a, b = slope / sd, mean - sd * fit.point[:, INTERCEPT:] / slope[:, None]
    if constraints.anchored.any():
        a = np.where(constraints.free[:, SLOPE], a, constraints.ties[:, SLOPE, 0])
    a[(responses == 0) & constraints.free[:, SLOPE]] = 1.0
    b[responses == 0] = 0.0
    columns = a.tolist(), b.tolist(), _first_right_threshold(initial).tolist(), fit.point[:, GUESS].tolist()
    return {
        item: Parameters(a, b[right], c, tuple(Threshold(level.score, b[rank]) for rank, level in enumerate(levels)))
        for item, a, b, right, c, levels in zip(initial.ids, *columns, initial.thresholds or [()] * len(a), strict=True)
    }


def _first_right_threshold(items: ItemParameters) -> Indices:
    """Return each item's lowest threshold that counts as right."""
    return np.asarray((items.levels.scores >= RIGHT_FROM).argmax(axis=1), dtype=np.int32)


def partial_credit_notes(log: Log, model: str) -> list[str]:
    """Return a note for the user if the log has partial credit that this item model ignores."""
    if model == "graded" or not ((log.score > 0) & (log.score < 1)).any():
        return []
    return ["Partial credit was taken as right from 0.5, and otherwise wrong. To use it, give --model graded."]
