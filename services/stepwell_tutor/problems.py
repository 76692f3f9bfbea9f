"""Builds the reply to ListProblems."""

import time
from dataclasses import replace

from stepwell.client.convert.mastery import mastery_from, mastery_messages
from stepwell.client.convert.questions import question_message
from stepwell.client.wording.mastery_status import sort_by_need
from stepwell.course.content import resolve_concept, suggest_concepts
from stepwell.course.grading.shuffling import shuffled
from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.runtime.courses.cache import CourseSnapshot
from stepwell.runtime.sessions.secrecy import WithheldItems
from stepwell.runtime.transport.pagination import page_of_list
from stepwell.tutoring.problems import ProblemSearch, problem_text, problems_by_concept, rank_problems
from stepwell.tutoring.turn_html import turn_html
from stepwell.v1.psychometrics_pb2 import GetLearnerResponse
from stepwell.v1.tutor_pb2 import ListProblemsRequest, ListProblemsResponse

_LISTED = 10


def problem_list(
    course: CourseSnapshot, learner: GetLearnerResponse, request: ListProblemsRequest, withheld: WithheldItems
) -> ListProblemsResponse:
    by_concept = course.cached("problems", problems_by_concept)
    concept = resolve_concept(request.concept, by_concept)
    if concept and concept not in by_concept:
        nearest = f" {suggest_concepts(concept, list(by_concept))}" if by_concept else ""
        raise InputError(f"The course has no problems on {concept[:100]!r}.{nearest}")
    recent = [(response.item, response.score) for response in learner.recent]
    items = by_concept[concept] if concept else None
    if request.search or (request.all_concepts and not concept):
        if request.search:
            check_id("search", request.search)
        items = course.cached("problem search", ProblemSearch).find(request.search, concept)
    wanted = rank_problems(course.model.content, recent, items)
    offered = [(item, missed) for item, missed in wanted if item.id not in withheld]
    if withheld.unsure and not offered:
        # An empty list would pass for a concept that has no problems.
        withheld.check([item.id for item, _ in wanted if item.id not in withheld.for_exams])
    page, token = page_of_list(request, offered, _LISTED)
    reply = ListProblemsResponse(next_page_token=token, total=len(offered))
    for item, missed in page:
        # The authored order of what is to be ordered or matched is the key.
        shown = replace(shuffled(item.question, 0, keep_order=True), text=problem_text(item))
        listed = reply.problems.add(question=question_message(item, "", shown), missed=missed).question
        if html := turn_html(shown.text, [item]):
            listed.html[shown.text] = html
    mastery = mastery_messages(mastery_from(learner.mastery, course.model), course.model.content.concepts, time.time())
    reply.concepts.extend(sort_by_need(one for one in mastery if one.concept in by_concept))
    return reply
