"""The questions of an attempt: a test's with their replies, marks and keys, and the problems of a set."""

from collections.abc import Collection
from dataclasses import replace

from stepwell.client.convert.questions import feedback_message, question_message
from stepwell.course.grading.answer_wording import describe_answer
from stepwell.course.grading.marking import mark
from stepwell.course.grading.shuffling import shuffled
from stepwell.course.items import Item
from stepwell.runtime.courses.cache import CourseSnapshot
from stepwell.tutoring.problems import problem_text
from stepwell.tutoring.turn_html import turn_html
from stepwell.v1.assignments_pb2 import ReviewedQuestion
from stepwell.v1.cat_pb2 import AskedItem, Test
from stepwell.v1.course_pb2 import Question


def reviewed_questions(
    test: Test, asked_from: CourseSnapshot, latest: CourseSnapshot, withheld: Collection[str], *, with_keys: bool
) -> list[ReviewedQuestion]:
    """Return a test's questions as they were asked. A key is the `latest`, unless the question has changed since."""
    reviewed = []
    for asked in test.asked:
        if asked.item in withheld:
            reviewed.append(ReviewedQuestion(withheld=True))
            continue
        item = asked_from.item(asked.item)
        one = _reviewed(test, asked, item)
        if with_keys:
            now = latest.item(item.id) if item.id in latest.model.content.item_index else item
            was_corrected = any(change.item == item.id for each in test.rescorings for change in each.marks)
            _add_key(one, now if was_corrected or (now.text, now.choices) == (item.text, item.choices) else item)
        reviewed.append(one)
    return reviewed


def listed_problem(item: Item) -> Question:
    """Return a problem as a list shows it."""
    shown = replace(shuffled(item.question, 0, solution=item.solution), text=problem_text(item))
    question = question_message(item, "", shown)
    if html := turn_html(shown.text, [item]):
        question.html[shown.text] = html
    return question


def _reviewed(test: Test, asked: AskedItem, item: Item) -> ReviewedQuestion:
    changes = [change for each in test.rescorings for change in each.marks if change.item == item.id]
    # In the order that the learner saw, as many authors put the right choice first.
    shown = shuffled(
        item.question, test.settings.seed, keep_order=test.settings.keep_choice_order, solution=item.solution
    )
    one = ReviewedQuestion(
        question=question_message(item, "", shown),
        reply=asked.reply,
        outcome=asked.outcome,
        mark=None if asked.unscored else asked.score,
        voided=asked.voided,
    )
    if changes and changes[0].HasField("before") and (asked.unscored or changes[0].before != asked.score):
        one.first_mark = changes[0].before
    return one


def _add_key(one: ReviewedQuestion, item: Item) -> None:
    one.key = describe_answer(item.question)
    texts = mark(item.question, one.reply)[1] if one.reply and item.answer and item.question.marking else ()
    if texts := (*texts, *filter(None, [item.solution])):
        one.feedback.CopyFrom(feedback_message(texts, item))
