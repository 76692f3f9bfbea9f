"""The messages of a platform's services: access tokens, the class list, and the gradebook's line items and scores."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field, RootModel, StringConstraints

from stepwell.lti.documents import Document, Id, Label
from stepwell.lti.people import Person, Role

MEMBERS_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
LINE_ITEMS_TYPE = "application/vnd.ims.lis.v2.lineitemcontainer+json"
LINE_ITEM_TYPE = "application/vnd.ims.lis.v2.lineitem+json"
SCORE_TYPE = "application/vnd.ims.lis.v1.score+json"

_MAXIMUM = 100


class Scope(StrEnum):
    SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
    READ_LINE_ITEMS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
    LINE_ITEMS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
    MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"


def assertion_claims(client_id: str, token_url: str, audience: str) -> dict[str, Any]:
    """Return the claims with which Stepwell asks for an access token."""
    # Canvas publishes an audience, and may still expect its token URL.
    return {"iss": client_id, "sub": client_id, "aud": [audience, token_url] if audience else token_url}


def token_request(assertion: str, scope: Scope) -> dict[str, str]:
    return {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": assertion,
        "scope": scope,
    }


class AccessToken(Document):
    access_token: Annotated[str, StringConstraints(pattern=r"^[!-~]+$")]
    expires_in: float = 3600


class ListedMember(Person):
    subject: Id = Field(validation_alias="user_id")
    status: Label = ""

    @property
    def is_learner(self) -> bool:
        return self.role is Role.LEARNER and self.status.lower() in ("", "active")


class MemberPage(Document):
    members: list[ListedMember]


class LineItem(Document):
    """A column of the gradebook. `resource` is the id of its assignment, if Stepwell asked for it."""

    url: str = Field(validation_alias="id")
    resource: Label = Field("", validation_alias="resourceId")


class LineItemPage(RootModel[list[LineItem]]):
    pass


def line_item(assignment_id: str, name: str) -> dict[str, Any]:
    """Return a new column for an assignment's marks."""
    return {"label": name[:100], "scoreMaximum": _MAXIMUM, "resourceId": assignment_id}


def scores_url(line_item_url: str) -> str:
    """Return where a line item's scores are posted. Moodle's line items have a query, which stays at the end."""
    parts = urlsplit(line_item_url)
    return parts._replace(path=parts.path.rstrip("/") + "/scores").geturl()


def score(subject: str, percent: float | None, comment: str, submitted: float, timestamp: float) -> dict[str, Any]:
    """Return a learner's score. With no `percent`, it clears the one that the platform has.

    `timestamp` must be in a later second than that of the last score: Moodle compares whole seconds.
    """
    message: dict[str, Any] = {"userId": subject, "timestamp": _time(timestamp)}
    if percent is None:
        return message | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
    marks = {"scoreGiven": round(percent, 2), "scoreMaximum": _MAXIMUM} | ({"comment": comment} if comment else {})
    # Without the time of the work, Canvas would take a score that is corrected after the due date as late work.
    done = {"activityProgress": "Completed", "gradingProgress": "FullyGraded"}
    return message | marks | done | {"submission": {"submittedAt": _time(submitted)}}


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
