"""Access control: which API key may make which call, in which courses."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from google.protobuf.message import Message
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.runtime.transport.api_keys import ApiKey, KeyFile, KeyRole, VisitorKey, hash_secret
from stepwell.v1.assignments_pb2 import GetAttemptRequest, GetLearnerAssignmentRequest
from stepwell.v1.cat_pb2 import Test
from stepwell.v1.paths_pb2 import ListPathsRequest
from stepwell.v1.psychometrics_pb2 import RecordResponsesRequest
from stepwell.v1.tutor_pb2 import ListDialoguesRequest

logger = logging.getLogger(__name__)

_ONE_LEARNER_CALLS = frozenset({"ListTests", "ListPaths", "ListDialogues"})
_DELIVER_CALLS = frozenset(
    {
        *_ONE_LEARNER_CALLS,
        *("StartTest", "AnswerTest", "GetTest", "EndTest", "ListOpenItems", "GetSection"),
        *("ListGoals", "StartPath", "SetGoals", "NextExercise", "AnswerExercise", "PreviewPath", "GetPath", "EndPath"),
        *("ListProblems", "StartDialogue", "ReplyToDialogue", "GetDialogue", "EndDialogue"),
        *("GetCourse", "GetImage", "ListCourses", "RecordResponses", "GetLearner", "Predict"),
        *("ListLearnerAssignments", "GetLearnerAssignment", "StartAttempt", "GetAttempt", "EndAttempt"),
        *("CheckSignIn", "EndSignIn"),
        *("ListSelectors", "ListPolicies"),
    }
)
_SERVICE_CALLS = frozenset(
    {
        *("StreamContent", "StreamModel", "StreamLog", "GetMarks", "ForkCourse", "TrainSelector", "TrainPolicy"),
        *("CorrectResponse", "GetMastery", "ListLearners"),
        *("CheckTestSettings", "GetExtraTime", "MoveDeadline"),
        *("GuardDialogues", "GuardPaths", "ListGaps", "FindErasures", "TraceAnswers"),
    }
)
_GATEWAY_CALLS = frozenset(
    {
        *("OpenLink", "GetVisit", "EndVisit"),
        *("GetToolKeys", "CheckRegistrationUrl", "RegisterPlatform", "StartLogin", "AcceptLaunch", "GetLaunch"),
    }
)
_LEARNER_CALLS = frozenset(
    {
        *("GetCourse", "GetImage", "GetLearner", "GetTest", "AnswerTest", "GetDialogue", "ReplyToDialogue"),
        *("ListLearnerAssignments", "GetLearnerAssignment", "StartAttempt", "GetAttempt", "EndAttempt"),
        *("ListGoals", "StartPath", "GetPath", "NextExercise", "AnswerExercise", "EndPath"),
    }
)
_SITE_CALLS = frozenset(
    {
        *("CreateRegistrationUrl", "CreatePlatform", "UpdatePlatform", "DeletePlatform", "ListPlatforms"),
        *("ListPlatformCourses", "GetPlatformCourse", "TiePlatformCourse", "RotateToolKey"),
    }
)
"""These concern the whole installation, and need a key for all courses."""
ALLOWED_CALLS = {
    KeyRole.DELIVER: _DELIVER_CALLS,
    KeyRole.SERVICE: _DELIVER_CALLS | _SERVICE_CALLS,
    KeyRole.GATEWAY: _GATEWAY_CALLS,
}
"""The calls that each role may make. The role `manage` has them all."""

_ASKING_FOR_ALL = ListPathsRequest, ListDialoguesRequest, GetAttemptRequest, GetLearnerAssignmentRequest
_COURSE_FIELDS = ("course", "source", "baseline_course")
_RELOAD_SECONDS = 0.5


class AccessDenied(CallError):
    """The caller's own key is missing, unknown or not allowed to make the call."""


class AccessControl:
    """The API keys that are accepted, kept in step with their file.

    No key is needed until the file first exists. From then on one is, even if the file is emptied or lost.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._keys: dict[str, ApiKey] | None = None
        self._internal_keys: dict[str, ApiKey] = {}
        self._seen: tuple[int, ...] | None = None
        self._problem = ""
        self._reload()
        if self._problem:
            raise InputError(self._problem)

    @property
    def is_open(self) -> bool:
        return self._keys is None

    @property
    def has_keys(self) -> bool:
        return bool(self._keys)

    @property
    def is_readable(self) -> bool:
        return not self._problem

    def issue_internal_key(self, role: KeyRole = KeyRole.SERVICE) -> str:
        """Return a new secret with which the parts of this process call each other. It is never stored."""
        key, secret = ApiKey.generate("this process", role, ["*"])
        self._internal_keys[key.sha256] = key
        return secret

    async def watch_key_file(self) -> None:
        while True:
            await asyncio.sleep(_RELOAD_SECONDS)
            before = self._problem
            self._reload()
            if self._problem and self._problem != before:
                logger.error("Every call is refused. %s", self._problem)

    def _reload(self) -> None:
        try:
            status = self._path.stat()
            seen: tuple[int, ...] | None = (status.st_ino, status.st_mtime_ns, status.st_size)
        except (FileNotFoundError, NotADirectoryError):
            seen = None
        except OSError:
            seen = ()
        if seen != self._seen or self._problem:
            self._seen = seen
            try:
                self._keys, self._problem = {key.sha256: key for key in KeyFile.read(self._path).keys}, ""
            except InputError as error:
                self._keys, self._problem = {}, str(error)

    def authenticate(self, authorization: str) -> ApiKey | None:
        """Return the key in an Authorization header, or None while no key is needed. Raise AccessDenied."""
        authorization, _, narrowing = authorization.partition("~")
        key = self._stored_key(authorization)
        if not narrowing:
            return key
        with suppress(ValueError):
            visitor = VisitorKey.parse(narrowing)
            if key is None or (key.role is KeyRole.GATEWAY and key.covers(visitor.courses[0])):
                return visitor
        raise AccessDenied(StatusCode.UNAUTHENTICATED, "Only the gateway's key for this course can act for a visitor.")

    def _stored_key(self, authorization: str) -> ApiKey | None:
        if self._keys is None:
            return None
        if self._problem:
            raise CallError(StatusCode.UNAVAILABLE, "Stepwell cannot read its keys. Its log has the details.")
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise AccessDenied(StatusCode.UNAUTHENTICATED, "A key is needed, as 'authorization: Bearer KEY'.")
        hashed = hash_secret(secret.strip())
        key = self._keys.get(hashed) or self._internal_keys.get(hashed)
        if key is None or key.has_expired:
            raise AccessDenied(StatusCode.UNAUTHENTICATED, "The key is unknown, revoked or replaced.")
        return key


def check_access(key: ApiKey | None, method: str, courses: Iterable[str]) -> None:
    """Raise AccessDenied unless the key may call this method in these courses."""
    if key is None:
        return
    if key.learner:
        if method not in _LEARNER_CALLS:
            raise AccessDenied(StatusCode.PERMISSION_DENIED, "That is for teachers.")
    elif method in _GATEWAY_CALLS:
        # These open a visit to any course.
        if key.role is not KeyRole.GATEWAY:
            raise AccessDenied(StatusCode.PERMISSION_DENIED, f"{method} is for the gateway alone.")
    elif key.role is not KeyRole.MANAGE and method not in ALLOWED_CALLS[key.role]:
        raise _needs_manage_error(key, method)
    elif method in _SITE_CALLS and not key.is_for_all_courses:
        raise AccessDenied(StatusCode.PERMISSION_DENIED, f"{method} needs a key for all courses.")
    elif method == "DeleteCourse" and isinstance(key, VisitorKey):
        raise AccessDenied(StatusCode.PERMISSION_DENIED, "To delete a course, sign in with a key.")
    for course in courses:
        if course and not key.covers(course):
            problem = f"The key {key.name!r} is not for the course {course[:200]!r}."
            raise AccessDenied(StatusCode.PERMISSION_DENIED, problem)


def check_request(key: ApiKey | None, request: Message) -> None:
    """Raise `AccessDenied` unless the key may make this call, in these courses, with these fields."""
    if key is None:
        return
    method = request.DESCRIPTOR.name.removesuffix("Request")
    courses = [*(getattr(request, field, "") for field in _COURSE_FIELDS), *getattr(request, "courses", ())]
    check_access(key, method, courses)
    if key.role is KeyRole.MANAGE:
        return
    if key.learner:
        check_own(key, getattr(request, "learner", key.learner))
        answer = getattr(request, "answer", None)
        if answer and answer.WhichOneof("kind") not in (None, "reply", "skipped"):
            raise AccessDenied(StatusCode.PERMISSION_DENIED, "A learner can reply to a question, or skip it.")
    if method in _ONE_LEARNER_CALLS and not request.HasField("learner"):
        raise _needs_manage_error(key, f"{method} for all learners", " Name a learner.")
    if isinstance(request, RecordResponsesRequest):
        if request.history:
            raise _needs_manage_error(key, "Importing history")
        if any(response.trial for response in request.responses):
            raise _needs_manage_error(key, "Marking a response as a trial")


def check_own(key: ApiKey | None, learner: str) -> None:
    """Raise AccessDenied if the key is another learner's."""
    if key and key.learner and key.learner != learner:
        raise AccessDenied(StatusCode.PERMISSION_DENIED, "That is not yours.")


def _needs_manage_error(key: ApiKey, action: str, advice: str = "") -> AccessDenied:
    problem = f"{action} needs the role manage, and {key.name!r} has {key.role}.{advice}"
    return AccessDenied(StatusCode.PERMISSION_DENIED, problem)


def restrict_request(key: ApiKey | None, request: Message) -> None:
    """Narrow a request to what the key allows, where that depends on stored data and so cannot be checked beforehand.

    The limits then hold also behind a gateway that has keys, in services that have none.
    """
    if key and key.role is not KeyRole.MANAGE and isinstance(request, RecordResponsesRequest) and request.void_ids:
        request.void_live_only = True
    if key and key.role is not KeyRole.MANAGE and isinstance(request, _ASKING_FOR_ALL):
        request.whole = False


def redact_reply(key: ApiKey | None, reply: Message) -> None:
    """Remove from a deliver key's reply what reveals an open test's trial items, as a platform may pass it on."""
    if key is None or key.role is not KeyRole.DELIVER:
        return
    for test in [reply.test] if hasattr(reply, "test") else getattr(reply, "tests", ()):
        if isinstance(test, Test) and test.hides_trials and not test.stop_reason:
            test.ClearField("audit")
            test.settings.ClearField("trial_items")
            test.settings.ClearField("seed")
            for asked in test.asked:
                for field in ("audit", "ability", "unscored", "replaced"):
                    asked.ClearField(field)
