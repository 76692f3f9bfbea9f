"""Where a verified launch leads: into a visit to the tied course, and nowhere else."""

import secrets

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.limits import SIGNED_IN_SECONDS
from stepwell.lti.launches import ALL_ASSIGNMENTS, Launch
from stepwell.lti.people import Role
from stepwell.runtime.db.formats import FORMAT, decode_message
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.transport.api_keys import hash_secret
from stepwell.v1.platforms_pb2 import Arrival, Platform, PlatformCourse, TeacherLaunch
from stepwell.v1.visits_pb2 import Visit
from stepwell_classroom.platforms.class_list import admit
from stepwell_classroom.platforms.links import follow_link
from stepwell_classroom.platforms.registry import registration_of
from stepwell_classroom.platforms.tables import teacher_launches
from stepwell_classroom.platforms.ties import note_launch, platform_course_message, platform_in, read_platform_course
from stepwell_classroom.visits.store import open_visit

_TURNED_AWAY = {
    Role.TEST_LEARNER: (
        "The link works. A test student takes no part, as made-up answers would bend the course's calibration. "
        "To see what learners get, open the link as a teacher, and try a test."
    ),
    Role.OTHER: "Stepwell is for this course's teachers and learners, and the platform says that you are neither.",
}
_NOT_READY = "Your teacher has not finished setting up Stepwell for this course. Please come back later."


def arrive(transaction: Transaction, platform: Platform, launch: Launch) -> Arrival | CallError:
    """Return where the launch leads, or why it cannot. What it says of its course is kept either way."""
    found = note_launch(transaction, platform, launch)
    if launch.role is Role.TEACHER:
        return arrive_as_teacher(transaction, found, *_hold_launch(transaction, found, launch))
    if launch.role is not Role.LEARNER:
        return _turn_away(_TURNED_AWAY[launch.role])
    if launch.link is None:
        return _turn_away("Only a teacher of this course can add Stepwell to it.")
    if found.course is None:
        return _turn_away(_NOT_READY)
    (member,) = admit(transaction, found, [launch], in_person=True)
    if member.left:
        return _turn_away("You are no longer in this class in Stepwell. If you should be, tell your teacher.")
    assignment = follow_link(transaction, found, launch.link.id, launch.assignment_id, launch.gradebook.lineitem)
    return _enter(transaction, found, member.learner, member.name or "Learner", assignment)


def arrive_as_teacher(transaction: Transaction, found: AnyRow, token: str, launch: TeacherLaunch) -> Arrival:
    if found.course is None:
        return Arrival(launch_token=token)
    assignment = None
    if launch.link:
        assignment = follow_link(transaction, found, launch.link, launch.named_assignment, launch.line_item_url)
    arrival = _enter(transaction, found, "", launch.name, assignment)
    arrival.launch_token, arrival.chooses = token, assignment is None
    return arrival


def read_teacher_launch(connection: Connection, token: str, tied_to: str | None = None) -> tuple[TeacherLaunch, AnyRow]:
    """Return a teacher's launch and its course's row. Raise NOT_FOUND if it is over, or not `tied_to` that course."""
    is_recent = teacher_launches.c.created > now() - SIGNED_IN_SECONDS
    row = connection.execute(select(teacher_launches).filter_by(digest=hash_secret(token)).where(is_recent)).first()
    if row is None:
        raise CallError(StatusCode.NOT_FOUND, "This launch has ended. Open Stepwell again from your course.")
    launch = decode_message(TeacherLaunch, row.format, row.launch)
    found = read_platform_course(connection, launch.platform_course.id, tied_to)
    launch.platform_course.CopyFrom(platform_course_message(found))
    launch.frame_origins[:] = registration_of(platform_in(found)).origins()
    return launch, found


def _hold_launch(transaction: Transaction, found: AnyRow, launch: Launch) -> tuple[str, TeacherLaunch]:
    held = TeacherLaunch(platform_course=PlatformCourse(id=found.id), name=launch.full_name or "Teacher")
    if launch.link:
        held.link, held.link_title, held.named_assignment = launch.link.id, launch.link.title, launch.assignment_id
        held.line_item_url = launch.gradebook.lineitem
    if launch.deep_linking:
        held.return_url = launch.deep_linking.deep_link_return_url
        if launch.deep_linking.data is not None:
            held.return_data = launch.deep_linking.data
    token = secrets.token_urlsafe(24)
    row = {"digest": hash_secret(token), "format": FORMAT, "launch": held.SerializeToString()}
    transaction.connection.execute(teacher_launches.insert().values(**row, created=transaction.now))
    return token, held


def _enter(transaction: Transaction, tied: AnyRow, learner: str, name: str, assignment: str | None) -> Arrival:
    origins = registration_of(platform_in(tied)).origins()
    visit = Visit(course=tied.course, term_id=tied.term, learner=learner, name=name, frame_origins=origins)
    return Arrival(
        visit_token=open_visit(transaction, visit),
        course=tied.course,
        term_id=tied.term,
        assignment_id=assignment if assignment and assignment != ALL_ASSIGNMENTS else "",
    )


def _turn_away(reason: str) -> CallError:
    return CallError(StatusCode.FAILED_PRECONDITION, reason)
