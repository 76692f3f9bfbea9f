"""How this service is archived. Its part is loaded first, as it decides whether a course exists."""

from functools import cache

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.client.convert.messages import content_from, content_message
from stepwell.course.content import Content
from stepwell.course.rich_text import with_clean_html
from stepwell.errors import InputError
from stepwell.runtime.archive.layout import ArchiveLayout
from stepwell.runtime.archive.load import load_record
from stepwell.runtime.archive.part_format import damaged_archive_error
from stepwell.runtime.db.formats import CHANGES
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.messaging.topics import COURSES
from stepwell.runtime.transport.access_control import check_access
from stepwell.runtime.transport.api_keys import ApiKey
from stepwell.v1 import course_pb2
from stepwell.v1.course_pb2 import Model
from stepwell.v1.events_pb2 import CourseChanged
from stepwell.v1.psychometrics_pb2 import Fit, FitSettings
from stepwell.v1.response_pb2 import Response
from stepwell_psychometrics_inference.courses import catalog, image_store
from stepwell_psychometrics_inference.courses.revision_store import stored_revision
from stepwell_psychometrics_inference.tables import courses, earlier_items, fits, held, models, revisions


def _free_course_name(transaction: Transaction, name: str) -> None:
    """Remove the row of a deleted course of this name. Refuse one that exists, unless a load made it."""
    if catalog.lock_course_row(transaction, name).deleted:
        transaction.connection.execute(courses.delete().filter_by(name=name))
    elif not load_record(transaction.connection, transaction.service, name):
        raise CallError(StatusCode.ALREADY_EXISTS, f"There is already a course named {name!r}. Use another name.")


def _clean_revisions(connection: Connection, name: str) -> None:
    """Clean the HTML of each revision, as anyone can write an archive, and check that its pictures came with it."""
    image_store.check_names(connection, name)
    clean = cache(with_clean_html)
    whole = {0}
    for number in connection.scalars(
        select(revisions.c.number).filter_by(course=name).order_by(revisions.c.number)
    ).all():
        stored = stored_revision(connection, name, number)
        if stored.base not in whole:
            raise damaged_archive_error(f"revision {number} changes one that is missing")
        if not stored.base:
            whole.add(number)
        if any(item.html for item in stored.items):
            content = Content(tuple(map(clean, content_from(course_pb2.Content(items=stored.items)).items)))
            image_store.require_images(connection, name, content)
            del stored.items[:]
            stored.items.extend(content_message(content).items)
            cleaned = stored.SerializeToString()
            connection.execute(revisions.update().filter_by(course=name, number=number).values(content=cleaned))


def _validate_and_announce(transaction: Transaction, name: str, key: ApiKey | None) -> None:
    """Check that the loaded course can measure its learners here, and tell the other services of it."""
    try:
        _clean_revisions(transaction.connection, name)
        course = catalog.CourseCatalog().current(transaction.connection, name).course
    except InputError as error:
        raise InputError(f"The archive's course cannot be used here, and nothing of it was loaded. {error}") from None
    except CallError:
        raise damaged_archive_error("its course, or that course's current content or model, is missing") from None
    # A fork's selectors and policies learn from the log of its source.
    check_access(key, "LoadCourse", [course.forked_from])
    transaction.publish(COURSES, name, "", CourseChanged(course=name, revision=course.revision, model=course.model))


ARCHIVING = ArchiveLayout(
    messages={
        revisions.c.content: course_pb2.Revision,
        earlier_items.c.content: course_pb2.Content,
        models.c.settings: FitSettings,
        models.c.model: Model,
        models.c.twin: Model,
        fits.c.fit: Fit,
        held.c.response: Response,
    },
    formats={revisions: CHANGES, models: CHANGES},
    course_columns={courses: courses.c.name},
    before_load=_free_course_name,
    after_load=_validate_and_announce,
)
