"""The calls, consumers and tasks of this package."""

from stepwell.runtime.service import ServiceParts
from stepwell_classroom.context import Context


async def build(context: Context) -> ServiceParts:
    return ServiceParts(type("Calls", (), dict.fromkeys(["get_visit", "end_visit", "check_sign_in"])))
