"""Reads a learner from psychometrics-inference. A dialogue does without when that is down."""

from collections.abc import Sequence

from stepwell.client import CallError, Client
from stepwell.v1.psychometrics_pb2 import GetLearnerRequest, GetLearnerResponse

_RECENT = 100
_ASK_SECONDS = 2.0


async def read_learner(
    client: Client, course: str, learner: str, within: float, after: Sequence[str] = ()
) -> GetLearnerResponse:
    """Return the learner's mastery and latest responses, or an empty reply marked `stale`. A dry run has none."""
    if not learner:
        return GetLearnerResponse()
    request = GetLearnerRequest(course=course, learner=learner, after=after, mastery_only=True, recent=_RECENT)
    try:
        return await client.get_learner(request, within=within if after else min(within, _ASK_SECONDS))
    except CallError as error:
        if not error.is_passing:
            raise
    return GetLearnerResponse(stale=True)
