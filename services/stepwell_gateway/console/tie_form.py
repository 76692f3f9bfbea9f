"""The form that ties a platform's course: first to a course, and then to a term of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from stepwell.client import Client
from stepwell.limits import PAGE_SIZE
from stepwell.v1.classes_pb2 import ListTermsRequest, Term
from stepwell.v1.platforms_pb2 import ListTiesRequest, PlatformCourse, TermChoice
from stepwell.v1.psychometrics_pb2 import ListCoursesRequest

_NEW = "new"


@dataclass(frozen=True)
class TieChoices:
    """What the form offers. `course` is empty in the first step. `taken` has the titles that are tied to each term."""

    theirs: PlatformCourse
    courses: Sequence[str]
    course: str = ""
    terms: Sequence[Term] = ()
    taken: Mapping[str, Sequence[str]] = field(default_factory=dict)
    form: Mapping[str, str] = field(default_factory=dict)


async def tie_choices(client: Client, theirs: PlatformCourse, fields: Mapping[str, str]) -> TieChoices:
    """Return the step that follows the fields sent so far, with the courses that the caller's key covers."""
    courses = await _own_courses(client)
    course = courses[0] if len(courses) == 1 else "" if "back" in fields else fields.get("course", "")
    if course not in courses:
        return TieChoices(theirs, courses)
    terms = (await client.list_terms(ListTermsRequest(course=course))).terms
    tied = (await client.list_ties(ListTiesRequest(course=course))).platform_courses
    taken = {term.id: [one.title for one in tied if one.term_id == term.id] for term in terms}
    # A course that is new on the platform seldom wants the class of another.
    usual = {"term": _NEW if taken[terms[0].id] else terms[0].id, "new_term": theirs.title, "copy": terms[0].id}
    return TieChoices(theirs, courses, course, terms, taken, {**usual, **fields})


def term_choice(fields: Mapping[str, str]) -> TermChoice:
    if fields["term"] == _NEW:
        return TermChoice(new_term=fields.get("new_term", ""), copy_from_term_id=fields.get("copy", ""))
    return TermChoice(term_id=fields["term"])


async def _own_courses(client: Client) -> list[str]:
    names, request = [], ListCoursesRequest(page_size=PAGE_SIZE)
    while True:
        found = await client.list_courses(request)
        names += [one.course.name for one in found.courses if not one.course.forked_from]
        if not found.next_page_token:
            return names
        request.page_token = found.next_page_token
