"""The reader of prerequisites, as `(prerequisite, concept)` links with no cycle."""

from pathlib import Path

import networkx as nx
import numpy as np

from stepwell.course.content import Content
from stepwell.course.files.banks.json_yaml import DOCUMENT_SUFFIXES, read_document
from stepwell.course.files.tabular.frames import Source, table_of
from stepwell.course.files.tabular.table import TextTable
from stepwell.course.files.tabular.values import concept_lists
from stepwell.course.wording import pluralize, quote_list, quote_text
from stepwell.errors import InputError

Links = tuple[tuple[str, str], ...]

_BEFORE = ("prerequisite", "prerequisites", "prereq", "prereqs", "requires", "dependson", "needs")
_FROM = (*_BEFORE, "prerequisiteid", "from", "source", "before", "parent")
_TO = ("concept", "conceptid", "skill", "skillid", "topic", "kc", "dependent", "to", "target", "after", "child")
LINK_HEADINGS = frozenset((*_FROM, *_TO))


def read_prerequisites(path: Source, notes: list[str]) -> Links:
    if not isinstance(path, Path) or path.suffix.lower() not in DOCUMENT_SUFFIXES:
        return table_links(table_of(path, LINK_HEADINGS, notes))
    items, links = read_document(path, notes)
    if items:
        notes.append(f"{path.name}: Did not use its {pluralize(len(items), 'item')}. To use them, give it as --bank.")
    return check_acyclic(links, path)


def is_link_table(table: TextTable) -> bool:
    return bool(table.find_column(*_BEFORE) and table.find_column(*_TO) and not table.find_column("item", "id"))


def table_links(table: TextTable) -> Links:
    before, after = table.find_column(*_FROM), table.find_column(*_TO)
    if before is None or after is None:
        raise table.error(
            f"the columns {quote_list(table.columns)} do not say which concept comes first. "
            "Head them prerequisite and concept."
        )
    if not len(table):
        table.note("There are no prerequisites below the header.")
    if table.find_column(*_BEFORE) is None:
        table.note(f"Took {quote_text(before)} as the prerequisite of {quote_text(after)}.")
    table.note_unused([column for column in table.columns if column not in (before, after)])
    table = table.skip_rows(table.is_blank(before), "with no prerequisite")
    if (blank := table.is_blank(after)).any():
        raise table.error("the concept is blank. Name it, or remove the row.", blank.argmax(), after)
    rows: dict[tuple[str, str], int] = {}
    again = np.zeros(len(table), dtype=np.bool_)
    needs = concept_lists(table, before, table[before].to_list())
    for index, (names, concept) in enumerate(zip(needs, table[after], strict=True)):
        for name in names:
            again[index] |= rows.setdefault((name, concept), index) != index
    table.note_rows(again, "Merged", "with a duplicate link")
    try:
        return Content(prerequisites=tuple(rows)).prerequisites
    except InputError as error:
        places = dict.fromkeys(table.place(rows[link[0], link[1]]) for link in nx.find_cycle(nx.DiGraph(list(rows))))
        raise InputError(f"{table.path}, {', '.join(places)}: {error}") from None


def check_acyclic(links: Links, path: Path) -> Links:
    try:
        return Content(prerequisites=links).prerequisites
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
