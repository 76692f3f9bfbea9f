"""The questions of a finished test, for its result's page."""

from dataclasses import dataclass, replace

from stepwell.client.convert.questions import question_message
from stepwell.course.grading.marking import mark
from stepwell.course.items import Item, Step
from stepwell.course.updates.corrections import is_same_question
from stepwell.v1.cat_pb2 import Test
from stepwell.v1.course_pb2 import Course, Question
from stepwell_gateway.console.bank_cache import bank_cache
from stepwell_gateway.console.page_context import PageContext


@dataclass(frozen=True)
class AskedQuestion:
    """A question as it was asked. `keyed` has its present key, unless it has since become another question."""

    shown: Question
    keyed: Step
    html: tuple[tuple[str, str], ...]
    feedback: tuple[str, ...]


async def asked_questions(ctx: PageContext, test: Test) -> dict[str, AskedQuestion]:
    """Return a finished test's questions by their items' ids, or none if the key may not read content."""
    if not (test.stop_reason and ctx.may("StreamContent")):
        return {}
    then = replace(ctx, course=Course(name=test.course, revision=test.revision, model=test.model))
    started, latest = [(await bank_cache(ctx).bank_without_statistics(one)).items for one in (then, ctx)]
    return {
        asked.item: _asked(started[asked.item].item, latest.get(asked.item, started[asked.item]).item, asked.reply)
        for asked in test.asked
    }


def _asked(was: Item, now: Item, reply: str) -> AskedQuestion:
    item = now if is_same_question(was.question, now.question) else was
    feedback = mark(item.question, reply).feedback if item.marking and not item.doubt else ()
    return AskedQuestion(question_message(item, ""), item.question, item.html, feedback)
