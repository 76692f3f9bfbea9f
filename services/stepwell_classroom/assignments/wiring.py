"""The calls, consumers and tasks of this package."""

from stepwell.runtime.service import ServiceParts
from stepwell_classroom.assignments import tables  # noqa: F401
from stepwell_classroom.context import Context


async def build(context: Context) -> ServiceParts:
    return ServiceParts(type("Calls", (), {"get_assignment": None}))
