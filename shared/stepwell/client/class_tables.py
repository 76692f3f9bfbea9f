"""A whole gradebook, and a class's personal links, as tables to download."""

from collections.abc import Sequence
from copy import copy

import polars as pl

from stepwell.client.client import Client
from stepwell.errors import InputError
from stepwell.limits import PAGE_SIZE
from stepwell.v1.classes_pb2 import GetGradebookRequest, Member, PersonalLink
from stepwell.v1.classes_pb2 import GetGradebookResponse as Gradebook


async def fetch_gradebook(client: Client, request: GetGradebookRequest) -> Gradebook:
    """Return every page of a gradebook as one.

    It is fetched by name and then sorted, so that a mark that arrives meanwhile cannot move its learner past a page.
    """
    asking, whole = copy(request), Gradebook()
    asking.sort, asking.descending, asking.page_size, asking.page_token = "name", False, PAGE_SIZE, ""
    while True:
        page = await client.get_gradebook(asking)
        if not asking.page_token:
            whole = page
        elif [one.assignment_id for one in page.columns] == [one.assignment_id for one in whole.columns]:
            whole.rows.extend(page.rows)
        else:
            asking.page_token = ""
            continue
        if not page.next_page_token:
            return Gradebook(columns=whole.columns, rows=_sorted(whole, request.sort or "name", request.descending))
        asking.page_token = page.next_page_token


def _sorted(book: Gradebook, sort: str, descending: bool) -> list[Gradebook.Row]:
    places = {column.assignment_id: place for place, column in enumerate(book.columns)}
    if sort == "name":
        return list(book.rows)[:: -1 if descending else 1]
    if sort != "mean" and sort not in places:
        raise InputError(f"The gradebook has no column {sort[:200]!r}. Sort by name, mean or one of its assignments.")

    def key(row: Gradebook.Row) -> tuple[bool, float]:
        value = _mean(row) if sort == "mean" else _percent(row.cells[places[sort]])
        return value is None, -(value or 0) if descending else value or 0

    return sorted(book.rows, key=key)


def cell_states(cell: Gradebook.Cell) -> list[str]:
    """Return the words that go with a cell's mark, or stand in its place."""
    grade = cell.grade
    states = {
        "late": grade.late,
        "corrected": grade.HasField("before_correction"),
        "missing": cell.missing,
        "in progress": grade.in_progress,
        "not set": cell.not_set and not grade.attempts,
    }
    return [word for word, holds in states.items() if holds]


def gradebook_table(book: Gradebook) -> pl.DataFrame:
    """Return a row for each member. An assignment has its percentage, and any margins, bands and states beside it."""
    columns = _member_columns([row.member for row in book.rows])
    columns.append(pl.Series("Mean (%)", [_mean(row) for row in book.rows], pl.Float64).round(2))
    taken = {"Mean"}
    for place, column in enumerate(book.columns):
        name, number, cells = column.name, 1, [row.cells[place] for row in book.rows]
        while name in taken:
            name = f"{column.name} ({(number := number + 1)})"
        taken.add(name)
        columns.append(pl.Series(f"{name} (%)", [_percent(cell) for cell in cells], pl.Float64).round(2))
        beside = (
            pl.Series(f"{name} (margin)", [cell.grade.score.margin or None for cell in cells], pl.Float64).round(2),
            pl.Series(f"{name} (band)", [cell.grade.score.band or None for cell in cells], pl.String),
            pl.Series(f"{name} (state)", [", ".join(cell_states(cell)) or None for cell in cells], pl.String),
        )
        columns += (one for one in beside if one.count())
    return pl.DataFrame(columns)


def links_table(links: Sequence[PersonalLink], origin: str) -> pl.DataFrame:
    """Return a row for each link, with its whole address. `origin` is the gateway's."""
    addresses = pl.Series("Link", [origin + link.path for link in links], pl.String)
    return pl.DataFrame([*_member_columns([link.member for link in links]), addresses])


def _member_columns(members: Sequence[Member]) -> list[pl.Series]:
    return [
        pl.Series("Learner", [member.learner for member in members], pl.String),
        pl.Series("Name", [member.name or None for member in members], pl.String),
        pl.Series("Groups", ["; ".join(member.groups) or None for member in members], pl.String),
    ]


def _percent(cell: Gradebook.Cell) -> float | None:
    return cell.grade.score.percent if cell.grade.HasField("score") else None


def _mean(row: Gradebook.Row) -> float | None:
    return row.mean if row.HasField("mean") else None
