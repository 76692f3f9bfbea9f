"""The wiring of the classroom."""

from pathlib import Path

from stepwell.client import Client
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.store import Store
from stepwell.runtime.service import Service, ServiceParts
from stepwell.v1.classroom_pb2 import DESCRIPTOR
from stepwell_classroom.archiving import ARCHIVING
from stepwell_classroom.assignments import wiring as assignments
from stepwell_classroom.classes import wiring as classes
from stepwell_classroom.context import Context, metadata
from stepwell_classroom.deliveries import wiring as deliveries
from stepwell_classroom.platforms import wiring as platforms
from stepwell_classroom.visits import wiring as visits


async def build(store: Store, client: Client) -> ServiceParts:
    context = Context(store, client, CourseCache(store, client))
    parts = [await part.build(context) for part in (classes, assignments, visits, platforms, deliveries)]
    return ServiceParts.joined([*parts, ServiceParts(None, listeners=[context.courses.listener])])


SERVICE = Service("classroom", DESCRIPTOR, metadata, Path(__file__).parent / "migrations", build, archiving=ARCHIVING)
