"""A course's items and concepts at one revision and model, as the pages show them."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Self

import numpy as np
import polars as pl

from stepwell.client.convert.messages import content_from, log_from, model_from
from stepwell.course.content import GENERAL
from stepwell.course.items import Item
from stepwell.errors import InputError
from stepwell.measurement.calibration import TOO_FEW, calibrate
from stepwell.measurement.item_analysis import analyze
from stepwell.measurement.item_analysis.flags import SUGGESTED_KEY
from stepwell.studies.report.analysis.plots import ItemCurveDrawing, item_curve, probability_curve
from stepwell.studies.report.analysis.rows import OptionAnalysisRow, analysed_items, option_rows, urgency
from stepwell.studies.report.plotting.canvas import Plot
from stepwell.studies.report.plotting.concept_map import ConceptMap, concept_map
from stepwell.studies.report.plotting.course_plots import plot_concept_difficulties, plot_wright_map
from stepwell.v1 import course_pb2
from stepwell.v1.statistics_pb2 import GetLogStatisticsResponse

_UNFITTED = course_pb2.FittedItem()


@dataclass(frozen=True)
class BankItem:
    """An item with its figures. `a` and `b` are None if it has neither fitted nor authored parameters.

    `responses` and `score` are of the first attempts in the log as it is now, and None until that has been counted.
    """

    item: Item
    place: int
    a: float | None
    b: float | None
    flags: tuple[str, ...]
    responses: int | None = None
    score: float | None = None

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.item.concepts or (GENERAL,)

    @property
    def needs_a_look(self) -> bool:
        """Whether the item is flagged. Too few responses does not count, as those would crowd out real faults."""
        return not self.item.retired and bool(self.item.doubt or (self.flags and TOO_FEW not in self.flags))


@dataclass(frozen=True)
class BankConcept:
    name: str
    items: int
    difficulty: float | None
    needs: tuple[str, ...]
    leads_to: tuple[str, ...]


@dataclass(frozen=True)
class ItemEvidence:
    """What the log shows of an item: how learners scored beside its curve, and which options they chose.

    `suggested` is the label of an option that behaves more like the right answer than the key does.
    """

    curve: ItemCurveDrawing
    options: list[OptionAnalysisRow]
    suggested: str

    def has_key_suggested_in(self, flags: tuple[str, ...]) -> bool:
        """Return whether the key is by now the one that a fit's flags suggest."""
        return any(option.keyed and SUGGESTED_KEY + option.option in flags for option in self.options)


class BankView:
    """The rows and plots of a bank. The plots are slow to draw, so read them in a thread, as a template does."""

    def __init__(self, content: course_pb2.Content, fit: course_pb2.Model) -> None:
        self.fit, self.model = fit, model_from(content_from(content), fit)
        self.content = self.model.content
        fitted = {item.id: item for item in fit.items}
        self.items = {item.id: self._row(j, item, fitted.get(item.id)) for j, item in enumerate(self.content.items)}
        faulty = (row for row in self.items.values() if row.needs_a_look)
        self.flagged = sorted(faulty, key=lambda row: urgency(row.flags, fitted.get(row.item.id, _UNFITTED).responses))
        self.concepts = self._concepts()
        self.log: GetLogStatisticsResponse | None = None
        self._difficulty = {name: row.difficulty for name, row in self.concepts.items() if row.difficulty is not None}
        # Made once, and shared with every copy.
        self._scale = cache(self._draw_scale)
        self._difficulties = cache(partial(plot_concept_difficulties, self._difficulty))
        self._map = cache(partial(concept_map, self.content.graph, self._difficulty))

    def with_log(self, log: GetLogStatisticsResponse) -> Self:
        """Return a copy that has the log's counts and mean scores."""
        counted, figures = copy(self), {item.id: (item.responses, item.mean_score) for item in log.items}
        counted.log, counted.items = log, {}
        for name, row in self.items.items():
            responses, score = figures.get(name, (0, None))
            counted.items[name] = replace(row, responses=responses, score=score)
        counted.flagged = [counted.items[row.item.id] for row in self.flagged]
        return counted

    def item_evidence(self, parts: list[pl.DataFrame]) -> dict[str, ItemEvidence]:
        """Analyse the log with the model's parameters held fixed, so that the curves are those that tests use."""
        log = log_from(pl.concat(parts))
        try:
            analysis = analyze(log, self.content, calibrate(log, anchor=self.model.parameters))
        except InputError:
            return {}
        rows = zip(analysed_items(self.content, analysis), option_rows(self.content, analysis), strict=True)
        suggested = [option.label if option else "" for option in analysis.suggested]
        return {item.id: ItemEvidence(item_curve(analysis, j), options, suggested[j]) for (j, item), options in rows}

    def _row(self, place: int, item: Item, fitted: course_pb2.FittedItem | None) -> BankItem:
        known = self.model.parameters
        a, b = (float(known.a[place]), float(known.b[place])) if fitted or item.parameters else (None, None)
        return BankItem(item, place, a, b, tuple(fitted.flags) if fitted else ())

    def _concepts(self) -> dict[str, BankConcept]:
        graph, rows = self.content.graph, self.items.values()
        sizes = Counter(name for row in rows for name in set(row.concepts))
        measured = {name for row in rows if (row.a or 0) > 0 for name in row.concepts}
        return {
            name: BankConcept(name, sizes[name], b if name in measured else None, (*graph.pred[name],), (*graph[name],))
            for name, b in zip(self.content.concepts, self.model.typical_items.b.tolist(), strict=True)
        }

    def curve(self, row: BankItem) -> ItemCurveDrawing:
        return probability_curve(self.model.parameters, row.place)

    @property
    def scale(self) -> Plot | None:
        return self._scale()

    def _draw_scale(self) -> Plot | None:
        difficulties = [row.b for row in self.items.values() if row.b is not None and not row.item.retired]
        return plot_wright_map(np.array(self.fit.abilities), np.array(difficulties)) if difficulties else None

    @property
    def difficulties(self) -> Plot | None:
        return self._difficulties() if len(self._difficulty) > 1 else None

    @property
    def map(self) -> ConceptMap | None:
        return self._map()

    def map_around(self, concept: BankConcept) -> ConceptMap | None:
        near = self.content.graph.subgraph([*concept.needs, concept.name, *concept.leads_to])
        return concept_map(near, self._difficulty)
