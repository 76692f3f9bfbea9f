"""Cuts long lists into pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from stepwell.limits import check_id

PAGE_SIZE = 50
_T = TypeVar("_T")


@dataclass(frozen=True)
class ListPage(Generic[_T]):
    rows: Sequence[_T]
    number: int
    last: int
    place: str
    total: int


def page_of(rows: Sequence[_T], number: int, size: int = PAGE_SIZE) -> ListPage[_T]:
    """Return the page with this number, from 1. A number past either end gives the page at that end."""
    last = max(-(-len(rows) // size), 1)
    number = min(max(number, 1), last)
    start, end = (number - 1) * size, min(number * size, len(rows))
    return ListPage(rows[start:end], number, last, f"{start + 1:,} to {end:,} of {len(rows):,}", len(rows))


def check_search(start: str) -> str:
    if start:
        check_id("search", start)
    return start
