"""A page of the grid as it is shown: a part of its concepts, and a figure and a level in each cell."""

from dataclasses import dataclass
from typing import NamedTuple

from stepwell.client.convert.mastery import mastery_from_rows
from stepwell.course.content import concept_label
from stepwell.course.names import searchable
from stepwell.measurement.learner_state.class_mastery import concept_standings, levels, mean_mastery
from stepwell.measurement.learner_state.mastery import MIN_ANSWERS
from stepwell.v1.classes_pb2 import GetGridResponse, Member
from stepwell_gateway.console.paging import ListPage, page_of

_COLUMNS = 20
_WEAKEST = 5


class GridCell(NamedTuple):
    value: float
    level: str
    has_few_answers: bool


class GridRow(NamedTuple):
    """`mean` is over the `assessed` concepts of the whole course. `cells` are those of the concepts that are shown."""

    member: Member
    mean: float
    assessed: int
    cells: list[GridCell]


@dataclass(frozen=True)
class GridView:
    """`weakest` has the concepts on which the page's learners do worst, each with their mean."""

    columns: ListPage[str]
    rows: list[GridRow]
    weakest: list[tuple[str, float]]

    @classmethod
    def of(cls, found: GetGridResponse, words: str, part: int, *, weakest_first: bool) -> "GridView":
        """Show the numbered `part` of the concepts whose names hold `words`."""
        names, mastery = list(found.concepts), mastery_from_rows(found.rows, len(found.concepts))
        standings, wanted = concept_standings(mastery, named=0), searchable(concept_label(words)).strip()
        order = [one.concept for one in standings] if weakest_first else list(range(len(names)))
        if len(names) > _COLUMNS:
            # A class that is far into a long course would otherwise open on empty columns.
            order.sort(key=lambda place: not mastery.assessed[:, place].any())
        places = {names[place]: place for place in order if wanted in searchable(concept_label(names[place]))}
        columns = page_of(list(places), part, _COLUMNS)
        shown = mastery[:, [places[name] for name in columns.rows]]
        cells = zip(shown.value.tolist(), levels(shown).tolist(), (shown.answers < MIN_ANSWERS).tolist(), strict=True)
        figures = mean_mastery(mastery).tolist(), mastery.assessed.sum(axis=1).tolist()
        rows = [
            GridRow(member, mean, assessed, list(map(GridCell, *theirs)))
            for member, mean, assessed, theirs in zip(found.members, *figures, cells, strict=True)
        ]
        weakest = [(names[one.concept], one.mean) for one in standings if one.mastered < one.assessed]
        return cls(columns, rows, weakest[:_WEAKEST])
