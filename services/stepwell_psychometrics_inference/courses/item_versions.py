"""Earlier versions of edited items, and the scores that stored replies get under corrected answer keys."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from stepwell.client.convert.messages import content_from, content_message, parameters_from
from stepwell.course.content import Content
from stepwell.course.items import Item, Step
from stepwell.course.updates.corrections import (
    drop_miskeyed_parameters,
    drop_stale_parameters,
    is_rekeyed,
    is_same_question,
    is_sound,
    regrade,
)
from stepwell.runtime.db.formats import FORMAT, decode_message
from stepwell.runtime.db.sql import AnyRow, insert_all
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell.tutoring import steps_of
from stepwell.v1 import course_pb2
from stepwell.v1.response_pb2 import Outcome
from stepwell_psychometrics_inference.courses.revision_store import stored_content
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.tables import earlier_items

CHANGED_FLAG = "its question or key has changed since this model was fitted"

_c = earlier_items.c


@dataclass(frozen=True)
class KeyCorrections:
    """Regrades replies to edited items. `earlier` has what each was until each revision, or None if reworded since."""

    content: Content
    earlier: Mapping[str, Sequence[tuple[int, Item | None]]]

    @classmethod
    def read(cls, connection: Connection, course: str, content: Content) -> "KeyCorrections":
        earlier: defaultdict[str, list[tuple[int, Item | None]]] = defaultdict(list)
        for row in connection.execute(select(earlier_items).filter_by(course=course).order_by(_c.until)):
            if not row.same:
                earlier[row.item].clear()
            earlier[row.item].append((row.until, _stored_item(row) if row.same else None))
        return cls(content, {item: them for item, them in earlier.items() if them[-1][1]})

    def score(self, response: Incoming | AnyRow) -> float | None:
        """Return the reply's score under the current key, or None if no correction applies to it."""
        versions = self.earlier.get(response.item, ())
        old = next((item for until, item in versions if response.revision < until), None)
        if old is None or not response.reply or response.outcome != Outcome.OUTCOME_ANSWERED:
            return None
        pairs = _question_pairs(old, self.content.items[self.content.item_index[response.item]])
        return regrade(*pairs[response.step], response.reply, response.score) if response.step in pairs else None


def changed_since(connection: Connection, course: str, revision: int) -> set[str]:
    """Return the items whose question or key has changed after this revision."""
    return set(connection.scalars(select(_c.item).filter_by(course=course).where(_c.until > revision)))


def outdated_items(connection: Connection, course: str, revision: int, model: course_pb2.Model) -> set[str]:
    """Return the items whose fitted parameters do not hold for the content at `revision`.

    Since the fit, they have become other questions, or their key was corrected and the parameters are unsound.
    """
    since = select(earlier_items).filter_by(course=course).where(_c.until > model.revision)
    if not (rows := connection.execute(since.order_by(_c.until.desc())).all()):
        return set()
    unsound = {item for item, parameters in parameters_from(model).by_id().items() if not is_sound(parameters)}
    as_fitted = {row.item: _stored_item(row).question for row in rows if row.item in unsound}
    items = content_from(stored_content(connection, course, revision)).items if as_fitted else ()
    rekeyed = {item.id for item in items if item.id in as_fitted and is_rekeyed(as_fitted[item.id], item.question)}
    return rekeyed | {row.item for row in rows if not row.same}


def without_old_parameters(
    connection: Connection, course: str, before: Content, after: Content, regrade: Collection[str]
) -> Content:
    """Return the edited content, without the authored parameters of a replaced question or of a wrong key."""
    replaced: defaultdict[str, list[Item]] = defaultdict(list)
    same: defaultdict[str, list[Item]] = defaultdict(list)
    unsound = {item.id for item in after.items if item.parameters and not is_sound(item.parameters)}
    for row in connection.execute(select(earlier_items).filter_by(course=course).order_by(_c.until)):
        if not row.same or row.item in unsound:
            (same if row.same else replaced)[row.item].append(_stored_item(row))
    for old, new in zip(before.items, after.items, strict=False):
        if not is_same_question(_main_question(old), _main_question(new)):
            replaced[old.id].append(old)
        elif old.id in unsound:
            same[old.id].append(old)

    def cleaned(item: Item) -> Item:
        if item.id in replaced:
            item = drop_stale_parameters(item, replaced[item.id], is_same=item.id in regrade)
        return drop_miskeyed_parameters(item, same.get(item.id, ()))

    return replace(after, items=tuple(map(cleaned, after.items))) if replaced or same else after


def _stored_item(row: AnyRow) -> Item:
    return content_from(decode_message(course_pb2.Content, row.format, row.content)).items[0]


def _main_question(item: Item) -> Step:
    return Step(item.text, item.answer, item.choices, marking=item.marking)


def _question_pairs(old: Item, new: Item) -> dict[int, tuple[Step, Step]]:
    """Return, by `Response.step`, the earlier questions that the item still asks, each with its present form."""
    present = {step.text: step for step in new.steps} | {old.text: new.question}
    questions = _main_question(old), *steps_of(old)
    return {step: (was, present[was.text]) for step, was in enumerate(questions) if was.text in present}


class RekeyedItems(NamedTuple):
    """Items with a new key: `regraded` have replies to grade again, and `reworded` have replies to an old question."""

    regraded: list[str]
    reworded: list[str]


def record_item_changes(
    transaction: Transaction, course: str, before: Content, after: Content, revision: int, regrade: Collection[str]
) -> RekeyedItems:
    """Store the earlier version of each changed item. Those in `regrade` count as the same question all along."""
    connection, rows, rekeyed = transaction.connection, [], []
    for old, new in zip(before.items, after.items, strict=False):
        if (_main_question(old), old.steps) == (_main_question(new), new.steps):
            continue
        same = is_same_question(_main_question(old), _main_question(new))
        was = content_message(Content((old,))).SerializeToString()
        rows.append(
            {"course": course, "item": old.id, "until": revision, "same": same, "format": FORMAT, "content": was}
        )
        if not same or any(is_rekeyed(*pair) for pair in _question_pairs(old, new).values()):
            rekeyed.append((old.id, same))
    if not (rows or regrade):
        return RekeyedItems([], [])
    # No response may be stored under the old keys once the regrading has begun.
    lock_courses(transaction, [course], alone=True)
    insert_all(connection, earlier_items, rows)
    connection.execute(earlier_items.update().where(_c.course == course, _c.item.in_(regrade)).values(same=True))
    replaced = set(connection.scalars(select(_c.item).filter_by(course=course, same=False)))
    return RekeyedItems(
        list(dict.fromkeys([*(item for item, same in rekeyed if same), *regrade])),
        [item for item, _ in rekeyed if item in replaced],
    )
