"""An attempt's address, which leads to the pages of its kind, and ending an attempt early."""

from fastapi import APIRouter, Response

from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.v1 import assignments_pb2 as classroom
from stepwell_gateway.errors import HttpError
from stepwell_gateway.learn.replies import Form
from stepwell_gateway.learn.views import practice, problems, tests
from stepwell_gateway.learn.work import ATTEMPT, InAttempt, go_on

router = APIRouter(prefix=ATTEMPT)


@router.get("")
async def show(run: InAttempt, late: bool = False) -> Response:
    match run.assignment.kind:
        case classroom.ASSIGNMENT_KIND_TEST:
            return await tests.show(run, late=late)
        case classroom.ASSIGNMENT_KIND_PRACTICE:
            return await practice.show_attempt(run)
    return await problems.show_list(run)


@router.post("")
async def answer(run: InAttempt, form: Form) -> Response:
    match run.assignment.kind:
        case classroom.ASSIGNMENT_KIND_TEST:
            return await tests.answer(run, form)
        case classroom.ASSIGNMENT_KIND_PRACTICE:
            return await practice.answer_in_attempt(run, form)
    raise HttpError(404, "Each problem has an address of its own.")


@router.get("/end")
async def ask_to_end(run: InAttempt) -> Response:
    test = await tests.read_test(run) if run.attempt.test_id else None
    if run.is_finished or (test and test.stop_reason):
        return go_on(run.url())
    return await run.ctx.page("learn/end.html", run=run, test=test)


@router.post("/end")
async def end(run: InAttempt, form: Form) -> Response:
    ctx = run.ctx
    request = classroom.EndAttemptRequest(
        **ctx.request_fields(form),
        assignment_id=run.assignment.id,
        learner=ctx.visit.learner,
        number=run.attempt.number,
    )
    await ctx.client.end_attempt(request, within=INTERACTIVE_TIMEOUT)
    return go_on(run.url())
