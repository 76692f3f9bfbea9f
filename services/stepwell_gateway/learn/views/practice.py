"""Practice: on the goals of an assignment, or as a review of what is due."""

from collections.abc import Mapping
from dataclasses import dataclass

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.errors import InputError
from stepwell.v1 import paths_pb2 as paths
from stepwell_gateway.console.forms import integer_field, rejected_reply
from stepwell_gateway.console.page_context import AsLearner, PageContext, redirect
from stepwell_gateway.console.urls import url
from stepwell_gateway.errors import HttpError, reply_or_none
from stepwell_gateway.learn.progress import released_mastery, released_tests
from stepwell_gateway.learn.replies import OUT_OF_DATE, WITHHELD, Form, own_answer, refusal
from stepwell_gateway.learn.work import OwnAttempt, go_on, own_assignments

router = APIRouter(prefix="/learn/review")


@dataclass(frozen=True)
class _Practice:
    """A path of the learner's, at the address of its page. A review has no `run`."""

    ctx: PageContext
    path_id: str
    address: str
    run: OwnAttempt | None = None

    async def page(self, sent: Mapping[str, str], error: InputError | CallError | None = None) -> Response:
        """Show the open exercise, which is chosen now if there is none, or else the end."""
        ctx, run = self.ctx, self.run
        path, is_withheld = await self._advance()
        if run and path.end:
            run = run.as_in(await run.details())
        learner = await released_mastery(ctx, await own_assignments(ctx), filter(None, [path.last_response_id]))
        typed = rejected_reply(sent, path.version)
        why = "" if error is None else refusal(error, path.exercise) if typed else OUT_OF_DATE
        return await ctx.page(
            "learn/practice.html",
            400 if error else 200,
            run=run,
            path=path,
            address=self.address,
            goals=[one for one in learner.mastery if one.concept in path.settings.goals],
            withheld=WITHHELD if is_withheld else "",
            typed=typed,
            error="" if is_withheld else why,
        )

    async def _advance(self) -> tuple[paths.Path, bool]:
        """Return the path with an open exercise if it can have one, and whether a test keeps it from having one."""
        if self.run and self.run.is_finished:
            return await _read_path(self.ctx, self.path_id), False
        request = paths.NextExerciseRequest(course=self.ctx.course.name, path_id=self.path_id)
        try:
            return (await self.ctx.client.next_exercise(request, within=INTERACTIVE_TIMEOUT)).path, False
        except CallError as error:
            # ABORTED means that another tab has had it chosen.
            if error.code not in (StatusCode.FAILED_PRECONDITION, StatusCode.ABORTED):
                raise
            return await _read_path(self.ctx, self.path_id), error.code is StatusCode.FAILED_PRECONDITION

    async def answer(self, form: Mapping[str, str]) -> Response:
        ctx = self.ctx
        try:
            if form.get("do") == "another":
                await self._replace_exercise(form)
            else:
                request = paths.AnswerExerciseRequest(
                    **ctx.request_fields(form),
                    path_id=self.path_id,
                    version=integer_field(form, "version"),
                    answer=own_answer(form),
                )
                await ctx.client.answer_exercise(request)
        except (InputError, CallError) as error:
            if isinstance(error, CallError) and error.is_passing:
                raise
            return await self.page(form, error)
        return go_on(self.address)

    async def _replace_exercise(self, form: Mapping[str, str]) -> None:
        """Leave out the open exercise, if it is one that the page could not show."""
        path = await _read_path(self.ctx, self.path_id)
        if path.version == integer_field(form, "version") and path.exercise.item and not path.exercise.text:
            request = paths.NextExerciseRequest(course=path.course, path_id=path.id, exclude=[path.exercise.item])
            await self.ctx.client.next_exercise(request, within=INTERACTIVE_TIMEOUT)


async def _read_path(ctx: PageContext, path_id: str) -> paths.Path:
    return (await ctx.client.get_path(paths.GetPathRequest(course=ctx.course.name, path_id=path_id))).path


def _of_attempt(run: OwnAttempt) -> _Practice:
    return _Practice(run.ctx, run.attempt.path_id, run.url(), run)


async def show_attempt(run: OwnAttempt) -> Response:
    return await _of_attempt(run).page({})


async def answer_in_attempt(run: OwnAttempt, form: Mapping[str, str]) -> Response:
    return go_on(run.url()) if run.is_finished else await _of_attempt(run).answer(form)


async def _own_review(ctx: PageContext, path_id: str) -> _Practice:
    """Return the review with this id. Another learner's is not told apart from one that does not exist."""
    path = await reply_or_none(_read_path(ctx, path_id), StatusCode.PERMISSION_DENIED)
    if not (path and path.learner == ctx.visit.learner and path.settings.HasField("only_tests")):
        raise HttpError(404, "There is no such review.")
    return _Practice(ctx, path.id, url("learn", "review", path.id))


@router.post("")
async def start_review(ctx: AsLearner, form: Form) -> Response:
    settings = paths.PathSettings(review=True, only_tests=released_tests(await own_assignments(ctx)))
    request = paths.StartPathRequest(**ctx.request_fields(form), learner=ctx.visit.learner, settings=settings)
    starting = ctx.client.start_path(request, within=INTERACTIVE_TIMEOUT)
    if reply := await reply_or_none(starting, StatusCode.FAILED_PRECONDITION):
        return go_on(url("learn", "review", reply.path.id))
    return redirect(url("learn"))


@router.get("/{path_id:id}")
async def show_review(ctx: AsLearner, path_id: str) -> Response:
    return await (await _own_review(ctx, path_id)).page({})


@router.post("/{path_id:id}")
async def answer_in_review(ctx: AsLearner, path_id: str, form: Form) -> Response:
    review = await _own_review(ctx, path_id)
    if form.get("do") != "end":
        return await review.answer(form)
    await ctx.client.end_path(paths.EndPathRequest(**ctx.request_fields(form), path_id=review.path_id))
    return go_on(review.address)
