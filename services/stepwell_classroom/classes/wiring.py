"""The calls, consumers and tasks of this package."""

from stepwell.runtime.messaging.topics import CORRECTIONS, COURSES, MASTERY
from stepwell.runtime.service import EventConsumer, ServiceParts
from stepwell_classroom.classes.grid import GridCalls
from stepwell_classroom.classes.links import LinkCalls
from stepwell_classroom.classes.mastery_order import MasteryOrder
from stepwell_classroom.classes.servicer import ClassCalls
from stepwell_classroom.classes.term_calls import TermCalls
from stepwell_classroom.context import Context


async def build(context: Context) -> ServiceParts:
    order = MasteryOrder(context)
    consumers = [EventConsumer(topic, order.note_changes, linger=0.25) for topic in (MASTERY, CORRECTIONS, COURSES)]
    return ServiceParts.joined(
        [
            ServiceParts(ClassCalls(context, order), consumers, tasks=[order.run]),
            ServiceParts(TermCalls(context)),
            ServiceParts(GridCalls(context, order)),
            ServiceParts(LinkCalls(context)),
        ]
    )
