"""The reply with which a teacher's choice of an assignment goes back to the platform."""

import secrets
from typing import Any

from stepwell.lti.advantage import line_item
from stepwell.lti.launches import ALL_ASSIGNMENTS, ASSIGNMENT_PARAMETER, CLAIM, DEEP_LINKING_CLAIM
from stepwell.lti.registration import Registration


def resource_link(launch_url: str, assignment_id: str, name: str) -> dict[str, Any]:
    """Return the link to an assignment, with a column for its marks."""
    link = {"type": "ltiResourceLink", "title": name, "url": launch_url}
    return link | {"custom": {ASSIGNMENT_PARAMETER: assignment_id}, "lineItem": line_item(assignment_id, name)}


def list_link(launch_url: str) -> dict[str, Any]:
    """Return the link to a learner's list of assignments."""
    custom = {ASSIGNMENT_PARAMETER: ALL_ASSIGNMENTS}
    return {"type": "ltiResourceLink", "title": "Stepwell", "url": launch_url, "custom": custom}


def response_claims(platform: Registration, deployment: str, data: str | None, link: dict[str, Any]) -> dict[str, Any]:
    """Return the claims of the reply. `data` is that of the request, if it had any."""
    return {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": secrets.token_hex(16),
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": "1.3.0",
        CLAIM + "deployment_id": deployment,
        DEEP_LINKING_CLAIM + "content_items": [link],
    } | ({} if data is None else {DEEP_LINKING_CLAIM + "data": data})
