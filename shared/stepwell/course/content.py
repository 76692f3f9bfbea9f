"""A course's content: its item bank and its concept graph."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import networkx as nx
import polars as pl

from stepwell.course.frames import Tabular
from stepwell.course.grading.keys import rekeyed, with_choices
from stepwell.course.grading.marking import blind_score
from stepwell.course.items import Item
from stepwell.course.lessons import assumed_prerequisites
from stepwell.errors import InputError

GENERAL = "general"
"""The concept of an item that names none."""


@dataclass(frozen=True)
class Content(Tabular):
    """The items, and `(prerequisite, concept)` pairs. A repeated item or a cycle raises `InputError`.

    `images` has the pictures that the items' HTML names.
    """

    items: tuple[Item, ...] = ()
    prerequisites: tuple[tuple[str, str], ...] = ()
    images: Mapping[str, bytes] = field(default_factory=dict, hash=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.item_index) < len(self.items):
            repeated = Counter(item.id for item in self.items).most_common(1)[0][0]
            raise InputError(f"The item {repeated!r} is listed twice. Give each item its own id.")
        if not nx.is_directed_acyclic_graph(self.graph):
            cycle = [edge[0] for edge in nx.find_cycle(self.graph)]
            links = " -> ".join([*cycle, cycle[0]])
            raise InputError(f"The prerequisites form a cycle: {links}. Remove one of these links.")

    @cached_property
    def item_index(self) -> dict[str, int]:
        """Each item's index in `items`, by id."""
        return {item.id: position for position, item in enumerate(self.items)}

    @cached_property
    def graph(self) -> "nx.DiGraph[str]":
        """Every concept, with an edge from each prerequisite to what needs it."""
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(concept for item in self.items for concept in item.concepts or (GENERAL,))
        graph.add_edges_from(self.prerequisites or self.assumed_prerequisites)
        return graph

    @cached_property
    def assumed_prerequisites(self) -> tuple[tuple[str, str], ...]:
        """The prerequisites that the order of lessons suggests, if none are given. They are not stored."""
        return () if self.prerequisites else assumed_prerequisites(self.items)

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        """Concepts in order of first mention. One that only the prerequisites name has no items."""
        return tuple(self.graph)

    @cached_property
    def concept_index(self) -> dict[str, int]:
        """Each concept's index in `concepts`, by name."""
        return {concept: position for position, concept in enumerate(self.concepts)}

    def has_outline_of(self, other: "Content") -> bool:
        """Return whether the two differ at most in wording: in texts and keys, and in nothing that is measured with."""
        return (
            self.prerequisites == other.prerequisites
            and len(self.items) == len(other.items)
            and all(a is b or _outline(a) == _outline(b) for a, b in zip(self.items, other.items, strict=True))
        )

    def with_wording_of(self, other: "Content") -> "Content":
        """Return the content with the items of one that `has_outline_of` it. The result shares its index and graph."""
        reworded = copy(self)
        vars(reworded).update(items=other.items, concepts=self.concepts, concept_index=self.concept_index)
        return reworded

    def sharing_items_with(self, other: "Content") -> "Content":
        """Return an equal content, in which each item that `other` has too is the same object, to save memory."""
        theirs = {item.id: item for item in other.items}
        pairs = ((item, theirs.get(item.id)) for item in self.items)
        return replace(
            self, items=tuple(same if same and (same is item or same == item) else item for item, same in pairs)
        )

    def to_polars(self) -> pl.DataFrame:
        """Return a row for each item. A table cannot hold steps, scaffolds, markings or HTML."""
        from stepwell.course.files.result_tables import item_table

        return item_table(self)

    def merge(self, changes: "Content") -> "Content":
        """Return the content with the items of `changes` added or updated by id, and its prerequisites if it has any.

        A retired or exam-only item stays so, lest a bank sent again without that column should expose it.
        """
        items = {item.id: item for item in self.items}
        for item in changes.items:
            items[item.id] = _merge_item(items[item.id], item) if item.id in items else item
        links = changes.prerequisites or self.prerequisites
        return Content(tuple(items.values()), links, {**self.images, **changes.images})

    def with_retired(self, retire: Iterable[str], reinstate: Iterable[str] = ()) -> "Content":
        """Return the content with some items retired and others reinstated."""
        marks = self._status_changes(retire, reinstate, "retired and reinstated")
        items = tuple(replace(item, retired=marks[item.id]) if item.id in marks else item for item in self.items)
        return replace(self, items=items) if marks else self

    def with_exam_only(self, reserve: Iterable[str], release: Iterable[str] = ()) -> "Content":
        """Return the content with some items reserved for exams and others released for practice and the tutor."""
        marks = self._status_changes(reserve, release, "reserved and released")
        items = tuple(replace(item, exam_only=marks[item.id]) if item.id in marks else item for item in self.items)
        return replace(self, items=items) if marks else self

    def _status_changes(self, on: Iterable[str], off: Iterable[str], both: str) -> dict[str, bool]:
        """Map the ids in `on` to True and those in `off` to False. Raise for one that is in both, or is unknown."""
        marks = dict.fromkeys(on, True)
        for item in off:
            if marks.setdefault(item, False):
                raise InputError(f"The item {item[:50]!r} cannot be both {both}.")
        if unknown := marks.keys() - self.item_index.keys():
            raise InputError(f"The course has no item {min(unknown)[:50]!r}.")
        return marks


def _outline(item: Item) -> tuple[object, ...]:
    """Return all of an item that selectors, tracers and the concept graph depend on."""
    status = item.retired, item.can_be_asked, item.exam_only
    return item.id, item.concepts, item.lesson, item.parameters, status, blind_score(item.question)


def _merge_item(old: Item, new: Item) -> Item:
    # A log, a Q-matrix, a key or a list of hints says only part of what an item is, and must not wipe the rest.
    if not new.has_content and new.text in ("", old.text):
        if new.answer not in ("", old.answer) or new.choices not in ((), old.choices):
            corrected = rekeyed(with_choices(old.question, new.choices or old.choices), new.answer or old.answer)
            old = replace(old.with_question(corrected), doubt="")
        new = replace(new, html=tuple(sorted(dict(old.html + new.html).items())))
        return Item(**{part.name: getattr(new, part.name) or getattr(old, part.name) for part in fields(Item)})
    return replace(
        new,
        concepts=new.concepts or old.concepts,
        parameters=new.parameters or old.parameters,
        retired=new.retired or old.retired,
        credit=new.credit or (old.credit if new.text == old.text else ""),
        lesson=new.lesson or old.lesson,
        exam_only=new.exam_only or old.exam_only,
        points=new.points or old.points,
    )


def concept_label(concept: str) -> str:
    """Return a concept's name as a learner reads it."""
    return concept.replace("_", " ")


def resolve_concept(typed: str, concepts: Collection[str]) -> str:
    """Return the concept whose name or label was typed, or else the typed text."""
    return typed if typed in concepts else next((name for name in concepts if concept_label(name) == typed), typed)


def suggest_concepts(typed: str, concepts: Sequence[str]) -> str:
    """Return a sentence with the three likeliest concepts: those that contain the typed text, then similar ones."""
    holding = [name for name in concepts if typed.casefold() in name.casefold()]
    nearest = list(dict.fromkeys([*holding, *difflib.get_close_matches(typed[:100], concepts, cutoff=0)]))
    return f"The nearest are {', '.join(map(repr, nearest[:3]))}."
