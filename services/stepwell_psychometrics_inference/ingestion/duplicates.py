"""Recognising a response that is already stored: by its id, or by its content if the sender gave it no id."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any

from sqlalchemy import Connection, bindparam, exists, select

from stepwell.runtime.db.sql import AnyRow, fetch, fetch_in_course, keyed_query
from stepwell.v1.response_pb2 import OUTCOME_ANSWERED
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.learners.states import LearnerStates
from stepwell_psychometrics_inference.tables import aliases, earlier_marks, responses

_c = responses.c
_COMPARED_COLUMNS = select(
    *(_c.id, _c.learner, _c.item, _c.step, _c.time, _c.score, _c.outcome, _c.assisted),
    *(_c.regraded, _c.rekeyed, _c.history, _c.import_id),
)
_BY_ID = keyed_query(_COMPARED_COLUMNS, _c.id)
_BETWEEN = keyed_query(_COMPARED_COLUMNS.where(_c.time.between(bindparam("first"), bindparam("last"))), _c.learner)
_ANY_ALIAS = select(exists().where(aliases.c.course == bindparam("course")))
_BY_ALIAS = keyed_query(select(aliases.c.alias, aliases.c.id), aliases.c.alias)
_ALIASES_OF = keyed_query(select(aliases.c.alias, aliases.c.id), aliases.c.learner)
_EARLIER = keyed_query(select(earlier_marks), earlier_marks.c.id)
# As `stepwell.course.files.response_ids` and the intake make them.
_FILES_ID, _CALLS_ID = re.compile(r"[0-9a-f]{24}"), re.compile(r"[0-9a-f]{32}-\d+")


class _IdKind(Enum):
    SENDERS = auto()
    MADE_FOR_A_FILE = auto()
    MADE_FOR_A_CALL = auto()


def _id_kind(id_: str) -> _IdKind:
    if _FILES_ID.fullmatch(id_):
        return _IdKind.MADE_FOR_A_FILE
    return _IdKind.MADE_FOR_A_CALL if _CALLS_ID.fullmatch(id_) else _IdKind.SENDERS


def find_by_ids(connection: Connection, course: str, ids: Iterable[str]) -> dict[str, AnyRow]:
    """Return the stored response that each id or alias names, for those that name one."""
    wanted = set(ids)
    found = {row.id: row for row in fetch_in_course(connection, _BY_ID, course, wanted)}
    if len(found) < len(wanted) and fetch(connection, _ANY_ALIAS, course=course)[0][0]:
        others = fetch_in_course(connection, _BY_ALIAS, course, wanted - found.keys())
        rows = {row.id: row for row in fetch_in_course(connection, _BY_ID, course, {one.id for one in others})}
        found |= {other.alias: rows[other.id] for other in others if other.id in rows}
    return found


def is_same_answer(one: Incoming, other: Incoming | AnyRow) -> bool:
    """Return whether two responses are one learner's to one question."""
    return (one.learner, one.item, one.step) == (other.learner, other.item, other.step)


def has_mark(response: Incoming, stored: Incoming | AnyRow) -> bool:
    """Return whether the response has the stored one's mark: as it was sent, or as exported after a regrade."""
    marks = [(stored.score, stored.outcome)]
    if not isinstance(stored, Incoming):
        marks += [(stored.rekeyed, stored.outcome), (stored.regraded, stored.outcome)]
        marks.append((stored.regraded, OUTCOME_ANSWERED))
    return any(s is not None and abs(s - response.score) < 1e-9 and outcome == response.outcome for s, outcome in marks)


def had_mark(connection: Connection, course: str, response: Incoming, stored: AnyRow) -> bool:
    """Return whether the response has a mark that an import has since corrected."""
    return any(has_mark(response, mark) for mark in fetch_in_course(connection, _EARLIER, course, [stored.id]))


def _duplicate_key(one: Incoming | AnyRow) -> tuple[Any, ...]:
    return one.learner, one.item, one.step, round((one.time or 0.0) * 1e6)


def find_duplicates(
    connection: Connection, learners: LearnerStates, new: Mapping[int, Incoming]
) -> dict[int, Incoming | AnyRow]:
    """Return, by index, the stored or earlier response that each new one repeats under another id, if any.

    The new ones have their senders' times, and `learners` are locked. Two ids from senders always name two responses.
    So do two that were generated for files, as those number equal rows.
    """
    course, known = learners.measured.course.name, learners.records
    candidates: defaultdict[tuple[Any, ...], list[Incoming | AnyRow]] = defaultdict(list)
    kinds: defaultdict[str, set[_IdKind]] = defaultdict(set)
    if earlier := [(one.learner, t) for one in new.values() if (t := one.time or 0.0) <= known[one.learner].latest]:
        who, times = {learner for learner, _ in earlier}, [time for _, time in earlier]
        for row in fetch_in_course(connection, _BETWEEN, course, who, first=min(times) - 1e-6, last=max(times) + 1e-6):
            candidates[_duplicate_key(row)].append(row)
        for alias in fetch_in_course(connection, _ALIASES_OF, course, who):
            kinds[alias.id].add(_id_kind(alias.alias))
    found = {}
    for place, one in new.items():
        alike = candidates[_duplicate_key(one)]
        for other in alike:
            kind, taken = _id_kind(one.id), kinds[other.id] | {_id_kind(other.id)}
            if has_mark(one, other) and (kind is _IdKind.MADE_FOR_A_CALL or kind not in taken):
                found[place] = other
                kinds[other.id].add(kind)
                break
        else:
            alike.append(one)
    return found
