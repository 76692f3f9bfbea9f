"""Courses, and the numbered revisions and models that they point to."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grpc import StatusCode
from sqlalchemy import Connection, bindparam, select

from stepwell.client import CallError
from stepwell.client.convert.messages import content_from, model_from
from stepwell.course.content import Content
from stepwell.errors import InputError
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.learner_state.tracker import Tracker
from stepwell.measurement.tracers import TRACERS
from stepwell.runtime.db.sql import AnyRow, fetch, insert_missing
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.deletion import require_free_name
from stepwell.runtime.messaging.topics import COURSES
from stepwell.v1 import course_pb2
from stepwell.v1.events_pb2 import CourseChanged
from stepwell.v1.psychometrics_pb2 import EditCourseRequest, EditCourseResponse
from stepwell_psychometrics_inference.courses import image_store, item_versions, model_store
from stepwell_psychometrics_inference.courses.revision_store import insert_revision, stored_content, stored_revision
from stepwell_psychometrics_inference.tables import courses

_CACHE_SIZE = 256
_COURSE = select(courses).where(courses.c.name == bindparam("name"))
_FIELDS = ("revision", "model", "simulated", "forked_from", "uncalibrated", "regrading")
_DELETED_VALUES = {
    "model": 0,
    "deleted": True,
    "uncalibrated": True,
    "regrading": False,
    "holder": None,
    "held_until": None,
}


def _require_existing(row: AnyRow | None, name: str) -> AnyRow:
    if row is None or row.deleted:
        raise CallError(StatusCode.NOT_FOUND, f"There is no course named {name!r}. Import it first.")
    return row


def get_course(connection: Connection, name: str) -> course_pb2.Course:
    """Return a course. Raise NOT_FOUND if it does not exist, or was deleted."""
    return course_message(_require_existing(next(iter(fetch(connection, _COURSE, name=name)), None), name))


def get_courses(names: Sequence[str], connection: Connection) -> list[course_pb2.Course | Exception]:
    """Return each course, or its error NOT_FOUND. A name that comes several times is read once."""
    found: dict[str, course_pb2.Course | Exception] = {}
    for name in set(names):
        try:
            found[name] = get_course(connection, name)
        except CallError as error:
            found[name] = error
    return [found[name] for name in names]


def course_message(row: AnyRow) -> course_pb2.Course:
    return course_pb2.Course(name=row.name, **{field: getattr(row, field) for field in _FIELDS})


@dataclass(frozen=True, eq=False)
class MeasuredCourse:
    """A course at its current revision and model, with its tracer and its corrected answer keys.

    The revisions from `outline_since` on differ only in wording, so a learner's state holds for them all.
    """

    course: course_pb2.Course
    model: CourseModel
    tracker: Tracker
    key_corrections: item_versions.KeyCorrections
    outline_since: int

    def has_current_state(self, revision: int, model: int) -> bool:
        """Return whether a state that was saved under these numbers still holds."""
        return self.outline_since <= revision <= self.course.revision and model == self.course.model


class CourseCatalog:
    """A cache of the most recently used courses, ready to measure with. Safe to share between threads."""

    def __init__(self) -> None:
        self._built: OrderedDict[str, MeasuredCourse] = OrderedDict()
        self._lock = threading.Lock()
        self.new_responses: Counter[str] = Counter()
        """For each course, roughly how many live responses this replica has stored since it last considered a fit."""

    def current(self, connection: Connection, name: str) -> MeasuredCourse:
        """Return the course at its current revision and model. Raise NOT_FOUND."""
        course = get_course(connection, name)
        built = self._built.get(name)
        if built is None or (built.course.revision, built.course.model) != (course.revision, course.model):
            built = _measured(connection, course, built)
        with self._lock:
            self._built[name] = built
            self._built.move_to_end(name)
            if len(self._built) > _CACHE_SIZE:
                self._built.popitem(last=False)
        return built

    def evict_deleted(self, change: CourseChanged) -> None:
        """Drop a deleted course, as one that is loaded under its name may have the same numbers."""
        if change.deleted:
            with self._lock:
                self._built.pop(change.course, None)


def _measured(connection: Connection, course: course_pb2.Course, earlier: MeasuredCourse | None) -> MeasuredCourse:
    """Load a course. If only its wording has changed since `earlier`, it keeps that one's arrays and tracker."""
    content = content_from(stored_content(connection, course.name, course.revision))
    fitted = model_store.load_fit(connection, course.name, course.model)
    # A plugin's tracer may read the items' texts.
    ignores_wording = TRACERS.is_built_in(fitted.trained.name)
    since = (
        ignores_wording and stored_revision(connection, course.name, course.revision).outline_since
    ) or course.revision
    corrections = item_versions.KeyCorrections.read(connection, course.name, content)
    if earlier and earlier.course.model == course.model and earlier.outline_since == since:
        return MeasuredCourse(course, earlier.model.with_wording_of(content), earlier.tracker, corrections, since)
    model = model_from(content, fitted.model)
    return MeasuredCourse(course, model, fitted.trained.tracker(model), corrections, since)


def lock_course_row(transaction: Transaction, name: str) -> AnyRow:
    """Lock and return the course's row. A course that never existed gets the row of a deleted one."""
    never = _DELETED_VALUES | {"revision": 0, "last_model": 0, "simulated": False, "forked_from": ""}
    insert_missing(transaction.connection, courses, [{"name": name, **never}])
    return transaction.connection.execute(_COURSE.with_for_update(), {"name": name}).one()


def lock_existing_course(transaction: Transaction, name: str) -> AnyRow:
    return _require_existing(lock_course_row(transaction, name), name)


def _update_and_publish(transaction: Transaction, name: str, **values: object) -> None:
    row = transaction.connection.execute(courses.update().filter_by(name=name).values(values).returning(courses)).one()
    event = CourseChanged(course=name, revision=row.revision, model=row.model, deleted=row.deleted)
    transaction.publish(COURSES, name, "", event)


def _add_model(transaction: Transaction, row: AnyRow, new: model_store.StoredModel) -> dict[str, int]:
    """Store a model under the next number. Return the new values of the course's row."""
    number = row.last_model + 1
    model_store.insert_model(transaction.connection, row.name, number, new)
    return {"model": number, "last_model": number, "uncalibrated": not new.fits.full.model.items}


def _drop_outdated_parameters(transaction: Transaction, row: AnyRow, revision: int) -> dict[str, int]:
    """Store the current model without the items that `revision` outdates, if any. Return the row's new values."""
    connection = transaction.connection
    current = model_store.load_message(connection, row.name, row.model)
    outdated = item_versions.outdated_items(connection, row.name, revision, current)
    if (changes := model_store.as_changes(connection, row.name, row.model, outdated)) is None:
        return {}
    return _add_model(transaction, row, changes) | {"uncalibrated": all(item.id in outdated for item in current.items)}


def edit_course(transaction: Transaction, request: EditCourseRequest, changes: Content) -> EditCourseResponse:
    """Create a course or edit it, making a revision if anything changes. `changes` is its content, cleaned."""
    name = request.course
    row = lock_course_row(transaction, name)
    require_free_name(transaction, name)
    if request.simulated and not (row.deleted or row.simulated):
        raise CallError(StatusCode.FAILED_PRECONDITION, f"{name!r} is a course of real learners. Use another name.")
    if request.retire or request.reinstate or request.reserve or request.release:
        _require_existing(row, name)
    before = Content() if row.deleted else content_from(stored_content(transaction.connection, name, row.revision))
    image_store.require_images(transaction.connection, name, changes)
    after = before.merge(changes).with_retired(request.retire, request.reinstate)
    after = after.with_exam_only(request.reserve, request.release)
    after = item_versions.without_old_parameters(transaction.connection, name, before, after, request.regrade)
    if not after.items:
        raise InputError("A new course needs at least one item.")
    if unknown := set(request.regrade) - before.item_index.keys():
        raise InputError(f"The course has no item {min(unknown)[:50]!r} to regrade.")
    rekeyed = item_versions.RekeyedItems([], [])
    if after != before or request.regrade:
        marks: dict[str, Any] = (
            {"simulated": request.simulated, "forked_from": "", "deleted": False} if row.deleted else {}
        )
        rekeyed = revise_content(transaction, row, before, after, list(request.regrade), **marks)
    course = get_course(transaction.connection, name)
    unmarked = {item.id for item in request.content.items if not item.exam_only} - set(request.reserve)
    still = [item.id for item in after.items if item.exam_only and item.id in unmarked]
    return EditCourseResponse(course=course, **rekeyed._asdict(), still_exam_only=still)


def revise_content(
    transaction: Transaction,
    row: AnyRow,
    before: Content,
    after: Content,
    regrade: Sequence[str] = (),
    *,
    asked: Content | None = None,
    **marks: object,
) -> item_versions.RekeyedItems:
    """Change the content of a locked course from `before` to `after`.

    The first items of `after` are those of `asked`, by default `before`: the versions that the log has answers to.
    """
    revision = row.revision + 1
    insert_revision(transaction.connection, row.name, revision, after, None if row.deleted else before)
    rekeyed = item_versions.record_item_changes(transaction, row.name, asked or before, after, revision, regrade)
    regrading = bool(rekeyed.regraded) or row.regrading
    numbers = _drop_outdated_parameters(transaction, row, revision) if any(rekeyed) else {}
    _update_and_publish(transaction, row.name, revision=revision, regrading=regrading, **marks, **numbers)
    return rekeyed


def fork_course(transaction: Transaction, name: str, source: str) -> course_pb2.Course:
    """Create a simulated course with the current content and model of `source`, and none of its responses."""
    original = get_course(transaction.connection, source)
    row = lock_course_row(transaction, name)
    require_free_name(transaction, name)
    if not row.deleted:
        raise CallError(StatusCode.ALREADY_EXISTS, f"There is already a course named {name!r}. Use another name.")
    revision, content = (
        row.revision + 1,
        content_from(stored_content(transaction.connection, source, original.revision)),
    )
    insert_revision(transaction.connection, name, revision, content, None)
    image_store.copy_images(transaction, source, name)
    model = model_store.for_fork(model_store.load_model(transaction.connection, source, original.model))
    # The fork numbers its own revisions, and its edits are compared with this one.
    model.fits.full.model.revision = revision
    numbers = _add_model(transaction, row, model) if original.model else {}
    _update_and_publish(
        transaction, name, revision=revision, simulated=True, forked_from=source, deleted=False, **numbers
    )
    return get_course(transaction.connection, name)


def promote_model(transaction: Transaction, row: AnyRow, new: model_store.StoredModel) -> int:
    """Make a model current in a locked course. Return its number."""
    outdated = item_versions.outdated_items(transaction.connection, row.name, row.revision, new.fits.full.model)
    values = _add_model(transaction, row, model_store.without_items(new, outdated))
    _update_and_publish(transaction, row.name, **values)
    return values["model"]


def restore_model(transaction: Transaction, name: str, number: int | None) -> int:
    """Roll back to a model, by default the one that the current model replaced. Return the number that was copied.

    The copy gets a new number, so that numbers only rise. Items that were edited since it was fitted are flagged.
    """
    row = lock_existing_course(transaction, name)
    if number is None and (number := model_store.load_model(transaction.connection, name, row.model).replaced) is None:
        raise CallError(StatusCode.FAILED_PRECONDITION, f"The course {name!r} has no earlier model to go back to.")
    if number != row.model:
        earlier = model_store.load_model(transaction.connection, name, number)
        earlier.fits.full.model.restored_from = number
        changed = item_versions.changed_since(transaction.connection, name, earlier.fits.full.model.revision)
        for item in earlier.fits.full.model.items:
            if item.id in changed:
                item.flags[:] = [item_versions.CHANGED_FLAG]
        promote_model(transaction, row, earlier)
    return number


def mark_deleted(transaction: Transaction, name: str) -> None:
    if not lock_course_row(transaction, name).deleted:
        _update_and_publish(transaction, name, **_DELETED_VALUES)


def model_numbers(connection: Connection) -> dict[str, int]:
    """Return the number of each course's current model, or 0 for a course that is uncalibrated."""
    rows = connection.execute(select(courses).filter_by(deleted=False))
    return {row.name: 0 if row.uncalibrated else row.model for row in rows}
