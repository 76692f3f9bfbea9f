"""A platform's users: their names, their roles in a course, and their ids in Stepwell."""

import hashlib
import json
import re
from collections.abc import Collection
from enum import Enum, auto

from stepwell.limits import ID_LENGTH
from stepwell.lti.documents import Document, Id, Label

_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
# LTI 1.3 still allows a role in the course by its bare name, or as LTI 1.1 wrote it.
_PRINCIPAL = re.compile(rf"(?:{re.escape(_MEMBERSHIP)}#|urn:lti:role:ims/lis/)?(\w+)")
_SUB_ROLE = re.compile(rf"{re.escape(_MEMBERSHIP)}/(\w+)#\w+")


class Role(Enum):
    TEACHER = auto()
    LEARNER = auto()
    TEST_LEARNER = auto()
    """A teacher who is looking at the course as a made-up learner."""
    OTHER = auto()
    """An observer, a designer, or somebody with no role in this course."""


def role_in_course(roles: Collection[str]) -> Role:
    """Return what these LIS roles make somebody. Roles in the institution or the system count for nothing.

    A sub-role counts only without a principal one: Open edX calls a learner who moderates a forum a teaching assistant.
    """
    if _TEST_USER in roles:
        return Role.TEST_LEARNER
    for pattern in (_PRINCIPAL, _SUB_ROLE):
        names = {found[1] for role in roles if (found := pattern.fullmatch(role))}
        if names & {"Instructor", "Administrator"}:
            return Role.TEACHER
        if "Learner" in names:
            return Role.LEARNER
    return Role.OTHER


class Person(Document):
    """Somebody whom a launch or a class list describes. `subject` is their id on the platform."""

    subject: Id
    roles: list[str]
    name: Label = ""
    given_name: Label = ""
    family_name: Label = ""

    @property
    def role(self) -> Role:
        return role_in_course(self.roles)

    @property
    def full_name(self) -> str:
        """Empty if the platform keeps names to itself."""
        return self.name or f"{self.given_name} {self.family_name}".strip()[:ID_LENGTH]


def learner_id(issuer: str, subject: str) -> str:
    """Return the id of a platform's user. It is a hash, so it equals no other platform's and no id in other use."""
    return "lti-" + hashlib.sha256(json.dumps([issuer, subject]).encode()).hexdigest()[:24]


def is_made_up(learner: str) -> bool:
    """Return whether an id is one that `learner_id` makes, which means nothing to a teacher."""
    return bool(re.fullmatch("lti-[0-9a-f]{24}", learner))
