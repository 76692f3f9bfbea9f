"""A test's questions, its clock and its result."""

from collections.abc import Mapping

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from stepwell.client import CallError
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.client.wording.timing import seconds_left
from stepwell.errors import InputError
from stepwell.v1 import cat_pb2 as cat
from stepwell_gateway.console.forms import integer_field, rejected_reply
from stepwell_gateway.learn.replies import OUT_OF_DATE, own_answer, refusal
from stepwell_gateway.learn.work import ATTEMPT, InAttempt, OwnAttempt, go_on

router = APIRouter(prefix=ATTEMPT)


async def read_test(run: OwnAttempt) -> cat.Test:
    request = cat.GetTestRequest(course=run.ctx.course.name, test_id=run.attempt.test_id)
    return (await run.ctx.client.get_test(request)).test


async def show(run: OwnAttempt, *, late: bool) -> Response:
    if not run.is_finished and not (test := await read_test(run)).stop_reason:
        return await run.ctx.page("learn/question.html", run=run, test=test, typed={}, error="")
    return await run.ctx.page("learn/result.html", run=run, details=await run.details(), late=late)


async def answer(run: OwnAttempt, form: Mapping[str, str]) -> Response:
    ctx = run.ctx
    try:
        request = cat.AnswerTestRequest(
            **ctx.request_fields(form),
            test_id=run.attempt.test_id,
            version=integer_field(form, "version"),
            answer=own_answer(form),
        )
        reply = await ctx.client.answer_test(request, within=INTERACTIVE_TIMEOUT)
    except (InputError, CallError) as error:
        if isinstance(error, CallError) and error.is_passing:
            raise
        if (test := await read_test(run)).stop_reason:
            return go_on(run.url(late=1))
        typed = rejected_reply(form, test.version)
        why = refusal(error, test.question) if typed else OUT_OF_DATE
        return await ctx.page("learn/question.html", 400, run=run, test=test, typed=typed, error=why)
    return go_on(run.url(late=None if reply.response_id else 1))


@router.get("/clock")
async def clock(run: InAttempt) -> Response:
    """Return the seconds that the test has left, or null if the page should be loaded again."""
    test = await read_test(run) if run.attempt.test_id else None
    return JSONResponse({"seconds": seconds_left(test) if test and not test.stop_reason else None})
