"""What a course's archive holds of the classroom."""

from stepwell.runtime.archive.layout import ArchiveLayout
from stepwell.v1.visits_pb2 import Visit
from stepwell_classroom.deliveries.tables import NOT_ARCHIVED
from stepwell_classroom.visits.tables import visits

ARCHIVING = ArchiveLayout(
    messages={
        visits.c.visit: Visit,
    },
    left_out=[
        *NOT_ARCHIVED,
        visits,
    ],
)
