"""The table of routes. A request's fields come from the path, and from the query (GET, DELETE) or the body."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor

from stepwell.client.convert.json_values import INTERNAL_FIELDS
from stepwell.v1 import cat_pb2, classroom_pb2, evaluator_pb2, paths_pb2, psychometrics_pb2, simulator_pb2, tutor_pb2

_PROTO_FILES: tuple[Any, ...] = (
    *(psychometrics_pb2, cat_pb2, paths_pb2, tutor_pb2, simulator_pb2, evaluator_pb2, classroom_pb2),
)
_CALLS = {
    call.name: call
    for file in _PROTO_FILES
    for service in file.DESCRIPTOR.services_by_name.values()
    for call in service.methods
}
_REQUIRED_FIELDS = frozenset({"course", "source", "learner", "item", "version", "answer", "extra_time", "assignment"})
_HIDDEN = INTERNAL_FIELDS | {
    "stepwell.v1.GetReportRequest.learners",
    "stepwell.v1.GetReportRequest.notes",
    "stepwell.v1.AnswerTestRequest.for_learner",
    "stepwell.v1.AnswerTestRequest.points",
    "stepwell.v1.StartTestRequest.section_id",
    "stepwell.v1.GetLearnerRequest.tell_erasure",
    "stepwell.v1.GetLearnerResponse.erased",
}
"""Fields that only the services or another frontend may use."""


@dataclass(frozen=True)
class Route:
    """One HTTP route. `rpc` is its gRPC call or, for a `composite`, the call whose permission it needs."""

    method: str
    path: str
    rpc: str
    summary: str
    composite: str = ""
    is_bulk: bool = False

    @cached_property
    def operation(self) -> str:
        return self.composite or re.sub(r"\B([A-Z])", r"_\1", self.rpc).lower()

    @property
    def call(self) -> MethodDescriptor:
        call: MethodDescriptor = _CALLS[self.rpc]
        return call

    @property
    def takes_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @property
    def takes_idempotency_key(self) -> bool:
        return "request_id" in self.call.input_type.fields_by_name

    @cached_property
    def path_fields(self) -> tuple[str, ...]:
        return tuple(re.findall(r"{(\w+)}", self.path))

    @cached_property
    def fields(self) -> dict[str, FieldDescriptor]:
        """The fields that come from the query or the body."""
        elsewhere = (*self.path_fields, "request_id")
        offered = {} if self.composite in ("import_course", "export_learner") else public_fields(self.call.input_type)
        return {name: field for name, field in offered.items() if name not in elsewhere}

    @cached_property
    def required(self) -> tuple[str, ...]:
        """The fields that must be sent. A field that only filters a list is `optional` in its message, and exempt.

        So is the learner of a call that may be a dry run.
        """
        fields = [f for f in self.fields.values() if not (f.name == "learner" and "dry_run" in self.fields)]
        return tuple(f.name for f in fields if f.name in _REQUIRED_FIELDS and (f.message_type or not f.has_presence))


def public_fields(message: Descriptor) -> dict[str, FieldDescriptor]:
    """Return the message's fields that the JSON routes take and give, by name."""
    return {field.name: field for field in message.fields if field.full_name not in _HIDDEN}


_COURSE = "/v1/courses/{course}"
_LEARNER = _COURSE + "/learners/{learner}"
_ITEM = _COURSE + "/items/{item}"
_TEST = _COURSE + "/tests/{test_id}"
_PATH = _COURSE + "/paths/{path_id}"
_DIALOGUE = _COURSE + "/dialogues/{dialogue_id}"
_WEBHOOK = _COURSE + "/webhooks/{webhook_id}"
_ASSIGNMENT = _COURSE + "/assignments/{assignment_id}"
_ATTEMPTS = _LEARNER + "/assignments/{assignment_id}/attempts"
_PLATFORM = "/v1/platforms/{platform_id}"
_TIE = _COURSE + "/ties/{platform_course_id}"
_LINE_ITEM = _COURSE + "/line-items/{line_item_id}"
_COHORT = "/v1/cohorts/{course}"

GROUPS = {
    "Courses": (
        Route("GET", "/v1/courses", "ListCourses", "List the courses"),
        Route("POST", f"{_COURSE}/import", "EditCourse", "Import files, and fit", "import_course"),
        Route("GET", f"{_COURSE}/imports", "ListImports", "List the imports"),
        Route("POST", f"{_COURSE}/imports/{{import_id}}/undo", "UndoImport", "Undo an import"),
        Route("PATCH", _COURSE, "EditCourse", "Make or edit a course", is_bulk=True),
        Route("GET", _COURSE, "GetCourse", "Get a course"),
        Route("DELETE", _COURSE, "DeleteCourse", "Delete a course"),
        Route("GET", f"{_COURSE}/content", "StreamContent", "Get the items and prerequisites", "get_content"),
        Route("POST", f"{_COURSE}/images", "AddImages", "Add pictures", is_bulk=True),
        Route("GET", f"{_COURSE}/images/{{name}}", "GetImage", "Get a picture that a question shows", "get_image"),
        Route("POST", f"{_COURSE}/fits", "StartFit", "Start a fit"),
        Route("GET", f"{_COURSE}/fits/{{number}}", "GetFit", "Get a fit"),
        Route("GET", f"{_COURSE}/model", "StreamModel", "Get a model", "get_model"),
        Route("POST", f"{_COURSE}/model/restore", "RestoreModel", "Go back to an earlier model"),
    ),
    "Responses": (
        Route("POST", f"{_COURSE}/responses", "RecordResponses", "Record responses", is_bulk=True),
        Route("GET", f"{_COURSE}/responses", "ListResponses", "List the responses"),
        Route("GET", f"{_COURSE}/statistics", "GetLogStatistics", "Get the log's counts and mean scores"),
        Route("PATCH", f"{_COURSE}/responses/{{response_id}}", "CorrectResponse", "Void or regrade a response"),
        Route("POST", f"{_COURSE}/marks", "GetMarks", "Get responses' present marks", is_bulk=True),
        Route("GET", f"{_ITEM}/rekeyed", "ListRekeyedResponses", "List the responses that a corrected key changed"),
    ),
    "Learners": (
        Route("GET", f"{_COURSE}/learners", "ListLearners", "List the learners"),
        Route("GET", _LEARNER, "GetLearner", "Get ability and mastery"),
        Route("GET", f"{_LEARNER}/export", "ListResponses", "Export all of a learner's data", "export_learner"),
        Route("DELETE", _LEARNER, "EraseLearner", "Erase a learner"),
        Route("POST", f"{_COURSE}/predictions", "Predict", "Predict probabilities of success", is_bulk=True),
    ),
    "Classes": (
        Route("GET", f"{_COURSE}/terms", "ListTerms", "List the terms"),
        Route("POST", f"{_COURSE}/terms", "CreateTerm", "Start a term"),
        Route("PATCH", f"{_COURSE}/terms/{{term_id}}", "RenameTerm", "Rename a term"),
        Route("GET", f"{_COURSE}/members", "ListMembers", "List a class"),
        Route("POST", f"{_COURSE}/members", "AddMembers", "Add learners to a class", is_bulk=True),
        Route("PATCH", f"{_COURSE}/members", "EditMembers", "Group, remove or bring back members", is_bulk=True),
        Route("GET", f"{_COURSE}/members/{{learner}}", "GetMember", "Get a member and their link"),
        Route("PUT", f"{_COURSE}/members/{{learner}}", "UpdateMember", "Set a member's name and groups"),
        Route("GET", f"{_COURSE}/groups", "ListGroups", "List a class's groups"),
        Route("PATCH", f"{_COURSE}/groups", "RenameGroup", "Rename a group"),
        Route("GET", f"{_COURSE}/names", "FindNames", "Get learners' names, or find learners by name"),
        Route("POST", f"{_COURSE}/links", "CreateLinks", "Make personal links"),
        Route("POST", f"{_COURSE}/members/{{learner}}/link", "ReplaceLink", "Replace a member's link"),
        Route("GET", f"{_COURSE}/gradebook", "GetGradebook", "Get a page of the gradebook"),
        Route("GET", f"{_COURSE}/grid", "GetGrid", "Get a page of members by concepts"),
        Route("GET", f"{_COURSE}/class-mastery", "GetClassMastery", "Get a class's weakest concepts"),
        Route("GET", f"{_COURSE}/concept-gaps", "GetConceptGaps", "Get who lacks a concept"),
        Route("GET", f"{_LEARNER}/gaps", "GetLearnerGaps", "Get what a learner lacks"),
        Route("POST", f"{_COURSE}/mastery", "GetMastery", "Get many learners' mastery"),
    ),
    "Tests": (
        Route("POST", f"{_COURSE}/tests", "StartTest", "Start or resume a test"),
        Route("GET", f"{_COURSE}/tests", "ListTests", "List the tests"),
        Route("GET", _TEST, "GetTest", "Get a test"),
        Route("POST", f"{_TEST}/answers", "AnswerTest", "Answer the open question"),
        Route("POST", f"{_TEST}/end", "EndTest", "End a test early"),
        Route("GET", f"{_ITEM}/rescorings", "ListRescorings", "List the tests in which an item's mark changed"),
        Route("GET", "/v1/selectors", "ListSelectors", "List the selectors"),
        Route("PUT", f"{_LEARNER}/extra-time", "SetExtraTime", "Give a learner extra time"),
        Route("GET", f"{_LEARNER}/extra-time", "GetExtraTime", "Get a learner's extra time"),
    ),
    "Paths": (
        Route("GET", f"{_LEARNER}/goals", "ListGoals", "Suggest goals"),
        Route("POST", f"{_COURSE}/paths", "StartPath", "Start a path"),
        Route("GET", f"{_COURSE}/paths", "ListPaths", "List the paths"),
        Route("GET", _PATH, "GetPath", "Get a path"),
        Route("POST", f"{_PATH}/next", "NextExercise", "Recommend the next exercise"),
        Route("POST", f"{_PATH}/answers", "AnswerExercise", "Answer the open exercise"),
        Route("PUT", f"{_PATH}/goals", "SetGoals", "Replace the goals"),
        Route("GET", f"{_PATH}/preview", "PreviewPath", "Preview the exercises to come"),
        Route("POST", f"{_PATH}/end", "EndPath", "End a path early"),
        Route("GET", "/v1/policies", "ListPolicies", "List the path policies"),
    ),
    "Dialogues": (
        Route("GET", f"{_LEARNER}/problems", "ListProblems", "Suggest problems"),
        Route("POST", f"{_COURSE}/dialogues", "StartDialogue", "Start a dialogue"),
        Route("GET", f"{_COURSE}/dialogues", "ListDialogues", "List the dialogues"),
        Route("GET", _DIALOGUE, "GetDialogue", "Get a dialogue"),
        Route("POST", f"{_DIALOGUE}/replies", "ReplyToDialogue", "Reply to the tutor"),
        Route("POST", f"{_DIALOGUE}/end", "EndDialogue", "End a dialogue early"),
    ),
    "Webhooks and deliveries": (
        Route("POST", f"{_COURSE}/webhooks", "CreateWebhook", "Make a webhook"),
        Route("GET", f"{_COURSE}/webhooks", "ListWebhooks", "List the webhooks"),
        Route("DELETE", _WEBHOOK, "DeleteWebhook", "Delete a webhook"),
        Route("POST", f"{_WEBHOOK}/rotate", "RotateWebhookSecret", "Give a webhook a new secret"),
        Route("POST", f"{_WEBHOOK}/ping", "PingWebhook", "Send a test event"),
        Route("GET", f"{_COURSE}/deliveries", "ListDeliveries", "List the scores and events, sent or not"),
        Route("POST", f"{_COURSE}/deliveries/retry", "RetryDeliveries", "Send deliveries again"),
    ),
    "Assignments": (
        Route("POST", f"{_COURSE}/assignments", "CreateAssignment", "Set an assignment"),
        Route("GET", f"{_COURSE}/assignments", "ListAssignments", "List a term's assignments"),
        Route("GET", _ASSIGNMENT, "GetAssignment", "Get an assignment"),
        Route("PUT", _ASSIGNMENT, "UpdateAssignment", "Replace an assignment"),
        Route("DELETE", _ASSIGNMENT, "DeleteAssignment", "Delete an assignment, with its grades"),
        Route("GET", f"{_ASSIGNMENT}/grades", "ListGrades", "List an assignment's grades"),
        Route("GET", f"{_LEARNER}/assignments", "ListLearnerAssignments", "List a learner's assignments"),
        Route("GET", f"{_LEARNER}/assignments/{{assignment_id}}", "GetLearnerAssignment", "Get a learner's assignment"),
        Route("POST", _ATTEMPTS, "StartAttempt", "Start or resume an attempt"),
        Route("GET", f"{_ATTEMPTS}/{{number}}", "GetAttempt", "Get an attempt, with its questions and marks"),
        Route("POST", f"{_ATTEMPTS}/{{number}}/end", "EndAttempt", "Hand an attempt in"),
    ),
    "Platforms": (
        Route("POST", "/v1/registration-urls", "CreateRegistrationUrl", "Make a URL that registers one platform"),
        Route("POST", "/v1/platforms", "CreatePlatform", "Register a platform by hand"),
        Route("GET", "/v1/platforms", "ListPlatforms", "List the platforms"),
        Route("PUT", _PLATFORM, "UpdatePlatform", "Change a platform's registration"),
        Route("DELETE", _PLATFORM, "DeletePlatform", "Remove a platform"),
        Route("POST", "/v1/tool-key/rotate", "RotateToolKey", "Replace the key that signs for platforms"),
        Route("GET", f"{_PLATFORM}/courses", "ListPlatformCourses", "List a platform's courses"),
        Route("GET", "/v1/platform-courses/{platform_course_id}", "GetPlatformCourse", "Get a platform's course"),
        Route("GET", f"{_COURSE}/ties", "ListTies", "List the tied courses, and how their scores stand"),
        Route("PUT", _TIE, "TiePlatformCourse", "Tie a platform's course to a term"),
        Route("DELETE", _TIE, "UntiePlatformCourse", "Untie a platform's course"),
        Route("POST", f"{_TIE}/sync", "SyncPlatformCourse", "Fetch the class list"),
        Route("PUT", f"{_TIE}/line-items/{{assignment_id}}", "CreateLineItem", "Add a column to the platform"),
        Route("DELETE", _LINE_ITEM, "DeleteLineItem", "Stop sending scores to a column"),
        Route("POST", f"{_LINE_ITEM}/resend", "ResendScores", "Send a column's scores again"),
    ),
    "Cohorts": (
        Route("POST", "/v1/cohorts", "StartCohort", "Start a cohort"),
        Route("GET", _COHORT, "GetCohort", "Get a cohort"),
        Route("POST", f"{_COHORT}/cancel", "CancelCohort", "Cancel a cohort"),
        Route("GET", "/v1/learner-models", "ListLearnerModels", "List the learner models"),
    ),
    "Reports": (
        Route("GET", f"{_COHORT}/report", "GetReport", "Get a cohort's report", "get_report"),
        Route("GET", f"{_COHORT}/report.html", "GetReport", "Get the report as a page", "get_report_page"),
        Route("GET", f"{_COURSE}/quality", "GetQuality", "Get how well a model predicts live answers"),
    ),
}
ROUTES = tuple(route for group in GROUPS.values() for route in group)
