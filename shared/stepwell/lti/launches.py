"""A launch: its claims, and when to refuse it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from stepwell.errors import InputError
from stepwell.lti.addresses import origin_of
from stepwell.lti.documents import OBJECT, Address, Document, Id, Label, read_document
from stepwell.lti.people import Person
from stepwell.lti.registration import Registration

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ASSIGNMENT_PARAMETER = "stepwell_assignment"
"""The custom parameter in which a link names its assignment."""
ALL_ASSIGNMENTS = "all"
"""Its value in a link to the learner's list."""

# How far the platform's clock may be behind, and ahead.
_BEHIND_SECONDS, _AHEAD_SECONDS = 15, 120


class _Context(Document):
    id: Id
    title: Label = ""
    label: Label = ""


class _ResourceLink(Document):
    id: Id
    title: Label = ""


class _Gradebook(Document):
    lineitems: Address = ""
    lineitem: Address = ""


class _ClassList(Document):
    context_memberships_url: Address = ""


class _DeepLinking(Document):
    deep_link_return_url: str
    accept_types: list[str] = Field(default_factory=lambda: ["ltiResourceLink"])
    data: str | None = None


class _Envelope(Document):
    iss: str
    aud: Annotated[list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
    azp: str | None = None
    exp: float
    iat: float
    nbf: float = 0
    nonce: str


class Launch(Person):
    """The claims of a launch that Stepwell uses."""

    subject: Id = Field(validation_alias="sub")
    roles: list[str] = Field(validation_alias=CLAIM + "roles")
    version: Literal["1.3.0"] = Field(validation_alias=CLAIM + "version")
    message_type: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        validation_alias=CLAIM + "message_type"
    )
    deployment: Id = Field(validation_alias=CLAIM + "deployment_id")
    context: _Context = Field(validation_alias=CLAIM + "context")
    link: _ResourceLink | None = Field(None, validation_alias=CLAIM + "resource_link")
    custom: Annotated[dict[str, Any], OBJECT] = Field(default_factory=dict, validation_alias=CLAIM + "custom")
    deep_linking: _DeepLinking | None = Field(None, validation_alias=DEEP_LINKING_CLAIM + "deep_linking_settings")
    gradebook: Annotated[_Gradebook, OBJECT] = Field(
        _Gradebook(), validation_alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    class_list: Annotated[_ClassList, OBJECT] = Field(
        _ClassList(), validation_alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )

    @property
    def course_title(self) -> str:
        return self.context.title or self.context.label or f"Course {self.context.id}"[:200]

    @property
    def assignment_id(self) -> str:
        """The assignment that the link names. Any teacher on the platform can edit that, so it is only a wish."""
        named = self.custom.get(ASSIGNMENT_PARAMETER)
        return named if isinstance(named, str) and named.isprintable() and len(named) <= 200 else ""

    def origins(self) -> list[str]:
        """Return the origins of the services that the launch offers. Raise InputError if one is not https."""
        addresses = [self.gradebook.lineitems, self.gradebook.lineitem, self.class_list.context_memberships_url]
        named = [*filter(None, addresses), *([self.deep_linking.deep_link_return_url] if self.deep_linking else [])]
        return sorted({origin_of(address, "address that the platform named") for address in named})


def read_launch(payload: bytes, platform: Registration, nonce: str, now: float) -> Launch:
    """Parse a token's verified payload. Raise InputError unless it is this platform's fresh answer to this login.

    The caller must still check the launch's `deployment` and `origins`.
    """
    envelope = read_document(_Envelope, payload, "The launch")
    if envelope.iss != platform.issuer:
        raise InputError(f"The launch is from another issuer than {platform.issuer}, where it began.")
    addressed = envelope.azp or (envelope.aud[0] if len(envelope.aud) == 1 else None)
    if platform.client_id not in envelope.aud or addressed != platform.client_id:
        raise InputError("The launch is addressed to another tool: its audience is not Stepwell's client id.")
    if envelope.exp < now - _BEHIND_SECONDS:
        raise InputError("The launch has expired. If that happens every time, the platform's clock or ours is wrong.")
    if max(envelope.iat, envelope.nbf) > now + _AHEAD_SECONDS:
        raise InputError("The launch is dated in the future. The platform's clock or ours is wrong.")
    if envelope.nonce != nonce:
        raise InputError("The launch was made for another login: its nonce is wrong.")
    launch = read_document(Launch, payload, "The launch")
    if launch.message_type == "LtiResourceLinkRequest":
        if not launch.link:
            raise InputError("The launch has no resource_link.")
        return launch.model_copy(update={"deep_linking": None})
    if not launch.deep_linking:
        raise InputError("The launch has no deep_linking_settings.")
    if "ltiResourceLink" not in launch.deep_linking.accept_types:
        raise InputError("This place takes no link to a tool. Add Stepwell as an activity or an assignment.")
    return launch.model_copy(update={"link": None})
