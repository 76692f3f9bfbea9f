"""Where a response came from. Stepwell decides that, and the sender of a live response cannot."""

import re
from enum import Enum, auto

from stepwell.v1.response_pb2 import ORIGIN_DIALOGUE, ORIGIN_PATH, ORIGIN_PLATFORM, ORIGIN_TEST, Origin

# As `stepwell.runtime.sessions.answers.new_response` makes them.
_SESSION_RESPONSE_ID = re.compile(r"(test|path|dialogue)-[0-9a-f]{32}-\d+-[0-9a-f]{8}")
_SESSION_ORIGINS = {"test": ORIGIN_TEST, "path": ORIGIN_PATH, "dialogue": ORIGIN_DIALOGUE}


class ArrivalRoute(Enum):
    """How a response arrived."""

    CALL = auto()
    TOPIC = auto()
    HISTORY = auto()


def origin_of(response_id: str, claimed: Origin.ValueType, route: ArrivalRoute) -> Origin.ValueType:
    """Return the origin to store. History keeps its own, so that a course can be moved.

    Sessions share their topic with platforms. There, a session's origin holds only with a response id of its form.
    """
    if claimed <= ORIGIN_PLATFORM:
        return ORIGIN_PLATFORM
    is_true = session_origin(response_id) == claimed if route is ArrivalRoute.TOPIC else route is ArrivalRoute.HISTORY
    return claimed if is_true else ORIGIN_PLATFORM


def session_origin(response_id: str) -> Origin.ValueType | None:
    """Return the kind of session that makes ids of this form, if any does."""
    match = _SESSION_RESPONSE_ID.fullmatch(response_id)
    return _SESSION_ORIGINS[match[1]] if match else None


def session_of(response_id: str) -> str:
    """Return the id of the session that made a response, if one did."""
    return response_id.rsplit("-", 2)[0]
