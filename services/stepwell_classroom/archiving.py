"""What a course's archive holds of the classroom."""

from stepwell.runtime.archive.layout import ArchiveLayout
from stepwell.v1.assignments_pb2 import Accommodation, Assignment, AttemptRecord, Grade
from stepwell.v1.visits_pb2 import Visit
from stepwell_classroom.assignments.tables import accommodations, assignments, attempts, grades
from stepwell_classroom.deliveries.tables import NOT_ARCHIVED
from stepwell_classroom.platforms.tables import OF_COURSES
from stepwell_classroom.visits.tables import visits

ARCHIVING = ArchiveLayout(
    messages={
        assignments.c.assignment: Assignment,
        accommodations.c.accommodation: Accommodation,
        attempts.c.record: AttemptRecord,
        grades.c.grade: Grade,
        visits.c.visit: Visit,
    },
    left_out=[
        *NOT_ARCHIVED,
        *OF_COURSES,
        visits,
    ],
)
