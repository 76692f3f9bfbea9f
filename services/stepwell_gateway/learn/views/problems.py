"""An assignment's problems, and the dialogue with the tutor on each. An address names a problem by its place."""

from collections.abc import Mapping

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.errors import InputError
from stepwell.limits import check_reply
from stepwell.v1 import tutor_pb2 as tutor
from stepwell_gateway.console.forms import integer_field, rejected_reply, reply_to_tutor
from stepwell_gateway.errors import HttpError, reply_or_none
from stepwell_gateway.learn.error_page import Explained
from stepwell_gateway.learn.replies import OUT_OF_DATE, WITHHELD, Form, refusal
from stepwell_gateway.learn.work import ATTEMPT, InAttempt, OwnAttempt, go_on

router = APIRouter(prefix=f"{ATTEMPT}/problems/{{place:int}}")


async def show_list(run: OwnAttempt) -> Response:
    details = await run.details()
    return await run.ctx.page("learn/problems.html", run=run.as_in(details), problems=details.problems)


def _dialogue_id(run: OwnAttempt, place: int) -> str:
    if not (1 <= place <= len(run.attempt.problems) and (found := run.attempt.problems[place - 1].dialogue_id)):
        raise HttpError(404, "That problem has not been started.")
    return found


@router.get("")
async def show(run: InAttempt, place: int) -> Response:
    return await _page(run, place, {})


async def _page(
    run: OwnAttempt, place: int, sent: Mapping[str, str], error: InputError | CallError | None = None
) -> Response:
    ctx = run.ctx
    request = tutor.GetDialogueRequest(course=ctx.course.name, dialogue_id=_dialogue_id(run, place))
    if not (reply := await reply_or_none(ctx.client.get_dialogue(request), StatusCode.FAILED_PRECONDITION)):
        raise Explained(409, "The tutor is taking a break", WITHHELD)
    dialogue = reply.dialogue
    if dialogue.end:
        run = run.as_in(await run.details())
    typed = rejected_reply(sent, dialogue.version)
    why = "" if error is None else refusal(error, dialogue.problem) if typed else OUT_OF_DATE
    shown = {"run": run, "place": place, "dialogue": dialogue, "tutor": tutor, "typed": typed}
    return await ctx.page("learn/dialogue.html", 400 if error else 200, error=why, **shown)


@router.post("")
async def reply(run: InAttempt, place: int, form: Form) -> Response:
    ctx, dialogue_id = run.ctx, _dialogue_id(run, place)
    if run.is_finished:
        return go_on(run.url("problems", place))
    try:
        check_reply(said := reply_to_tutor(form))
        request = tutor.ReplyToDialogueRequest(
            **ctx.request_fields(form), dialogue_id=dialogue_id, version=integer_field(form, "version"), reply=said
        )
        await ctx.client.reply_to_dialogue(request, within=INTERACTIVE_TIMEOUT)
    except (InputError, CallError) as error:
        if isinstance(error, CallError) and error.is_passing:
            raise
        return await _page(run, place, form, error)
    return go_on(run.url("problems", place))
