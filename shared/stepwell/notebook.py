"""The functions of the Python interface. Each takes a log as a `Log`, a `Course`, or a pandas or polars frame."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from stepwell.arrays import Floats, Mask
from stepwell.course.content import Content
from stepwell.course.files import Course, read_course, read_parameters
from stepwell.course.files.tabular.frames import Frame
from stepwell.course.frames import Tabular
from stepwell.course.items import Item
from stepwell.course.log import Log
from stepwell.errors import InputError
from stepwell.measurement import ability, calibration
from stepwell.measurement.ability import Abilities
from stepwell.measurement.calibration import Calibration
from stepwell.measurement.irt import ItemParameters

if TYPE_CHECKING:
    from stepwell.studies.report.analysis.rows import ItemAnalysisRow, OptionAnalysisRow

Responses: TypeAlias = "Log | Course | Frame"


@dataclass(frozen=True, eq=False)
class Trace(Tabular):
    """For each response of `log`, from before it was seen: the chance `p` of success, and whether it was `mastered`."""

    log: Log
    p: Floats
    mastered: Mask

    def to_polars(self) -> pl.DataFrame:
        """Return the log's columns, with `p` and `mastered`."""
        return self.log.to_polars().with_columns(p=pl.Series(self.p), mastered=pl.Series(self.mastered))


@dataclass(frozen=True, eq=False)
class Table(Tabular):
    """Rows of figures."""

    _frame: pl.DataFrame

    def to_polars(self) -> pl.DataFrame:
        return self._frame.clone()


@dataclass(frozen=True, eq=False)
class Analysis(Table):
    """An item analysis, as a table with a row for each item. `options` has one for each option that was chosen.

    `reliability` is the share of the variance in ability that the estimates capture. `alpha` is Cronbach's, and NaN
    unless every learner met every item.
    """

    options: Table
    reliability: float
    alpha: float


def calibrate(
    log: Responses, *, model: str = "2pl", priors: bool = True, anchor: "ItemParameters | Frame | None" = None
) -> Calibration:
    """Fit item parameters to the log's first attempts, by marginal maximum likelihood.

    `model` is "rasch", "2pl", "3pl" or "graded". Mild `priors` steady the items with few responses. Ability is N(0, 1),
    unless `anchor` sets the scale: the log's items that it names keep those parameters, whatever their model. Raises
    `InputError` if the log has under 3 items or 5 learners, or no anchor was answered in it.
    """
    fixed, known = (None, ()) if anchor is None else _parameters(anchor)
    course = _course(log, {} if model == "graded" else None, known)
    return calibration.calibrate(course.log, model=model, priors=priors, anchor=fixed)


def abilities(log: Responses, parameters: "ItemParameters | Frame") -> Abilities:
    """Return abilities in the order of the log's learners, from first attempts at the items that `parameters` names.

    Partial credit counts on items that have thresholds. A learner with no such attempt keeps the prior: ability 0 with
    standard error 1.
    """
    parameters, known = _parameters(parameters)
    responses = _course(log, None, known).log
    if not isinstance(log, Log) and parameters.index.keys().isdisjoint(responses.item_ids):
        raise InputError("The parameters are for none of the log's items. Use the same ids in both.")
    return ability.abilities(responses, parameters)


def analyze(log: Responses, *, model: str = "2pl") -> Analysis:
    """Calibrate a log, and return each item's figures and flags. The options need a `Course` with replies and keys."""
    from stepwell.measurement import item_analysis
    from stepwell.studies.report.analysis import rows

    course = _course(log, {} if model == "graded" else None)
    content = _with_items_of(course.content, course.log)
    found = item_analysis.analyze(course.log, content, calibration.calibrate(course.log, model=model))
    options = _frame((row for theirs in rows.option_rows(content, found) for row in theirs), rows.OptionAnalysisRow)
    items = _frame(rows.item_rows(content, found), rows.ItemAnalysisRow)
    return Analysis(items, Table(options), found.reliability, found.alpha)


def trace(log: Responses, *, train: Responses, tracer: str = "trees", seed: int = 0) -> Trace:
    """Train a tracer on one log, and predict each unassisted response of another from the learner's earlier ones."""
    from stepwell.measurement.course_model import CourseModel
    from stepwell.measurement.learner_state.tracker import replay_log
    from stepwell.measurement.tracers import train_tracer
    from stepwell.studies.splits import calibrate_course

    past = _course(train)
    present = _course(log, past.full_marks or None)
    history, responses = past.log.mastery_evidence(), present.log.mastery_evidence()
    if not (len(history) and len(responses)):
        raise InputError("A log has no unassisted answers to whole items. Give one that has some.")
    added = tuple(item for item in present.content.items if item.id not in past.content.item_index)
    content = _with_items_of(replace(past.content, items=past.content.items + added), history, responses)
    model = calibrate_course(content, history) or CourseModel.of(content)
    if note := (trained := train_tracer(tracer, model, history, seed)).note:
        warnings.warn(note, stacklevel=2)
    return Trace(responses, *replay_log(trained.tracker(model), model, responses))


def _course(log: Responses, full_marks: Mapping[str, float] | None = None, known: Iterable[Item] = ()) -> Course:
    """Return a log with its items. What was skipped or assumed in reading a frame becomes a warning."""
    if isinstance(log, Course):
        return log
    if isinstance(log, Log):
        return Course(Content(), log, ())
    full_marks = {item.id: item.points for item in known if item.points} or full_marks
    course = read_course(log, full_marks=full_marks, calibrated=known)
    _warn(note for note in course.notes if not note.startswith("Found no concept"))
    return course


def _parameters(given: "ItemParameters | Frame") -> tuple[ItemParameters, Iterable[Item]]:
    """Return the parameters, and the same as items, which say what a log's points are out of."""
    if isinstance(given, ItemParameters):
        return given, [Item(name, parameters=one) for name, one in given.by_id().items()] if given.thresholds else ()
    items, notes = read_parameters(given)
    _warn(notes)
    return ItemParameters.of(items), items


def _warn(notes: Iterable[str]) -> None:
    if text := "\n".join(notes):
        warnings.warn(text, stacklevel=4)


def _with_items_of(content: Content, *logs: Log) -> Content:
    names = dict.fromkeys(name for log in logs for name in log.item_ids if name not in content.item_index)
    return replace(content, items=(*content.items, *map(Item, names)))


def _frame(rows: "Iterable[ItemAnalysisRow | OptionAnalysisRow]", kind: type) -> pl.DataFrame:
    names = [field.name for field in fields(kind)]
    cells = [vars(row) | ({"flags": "; ".join(row.flags) or None} if hasattr(row, "flags") else {}) for row in rows]
    return pl.DataFrame(cells, names, infer_schema_length=None).cast({pl.Null: pl.String})
