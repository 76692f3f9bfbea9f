"""The pages of a dialogue with the tutor."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.errors import InputError
from stepwell.v1 import tutor_pb2 as tutor
from stepwell_gateway.console.forms import (
    RECENT_SESSIONS,
    form_error_message,
    if_valid,
    integer_field,
    learner_fields,
    rejected_reply,
    reply_to_tutor,
)
from stepwell_gateway.console.known_learners import learner_meant
from stepwell_gateway.console.learner_names import names_of
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect

router = APIRouter(prefix="/courses/{course:id}/dialogues")


@router.get("")
async def form(ctx: InCourse, learner: str = "") -> Response:
    return await _start_page(ctx, learner.strip(), "", "")


async def _start_page(ctx: PageContext, typed_learner: str, item: str, error: str) -> Response:
    """Return the page, with the problems that its address asks for. The form is sent to the same address."""
    client, course, learner = ctx.client, ctx.course.name, if_valid(typed_learner)
    concept, words, after = (ctx.request.query_params.get(name, "") for name in ("concept", "q", "after"))
    # A later page belongs to the list of the learner in the address.
    after *= learner == ctx.request.query_params.get("learner", "").strip()
    request = tutor.ListProblemsRequest(
        course=course, **learner_fields(learner), concept=concept, search=words, all_concepts=True, page_token=after
    )
    theirs = tutor.ListDialoguesRequest(course=course, learner=learner, page_size=RECENT_SESSIONS)
    shown = {
        "found": await client.list_problems(request, within=INTERACTIVE_TIMEOUT),
        "recent": (await client.list_dialogues(theirs)).dialogues if learner else [],
        **{"learner": learner, "typed_learner": typed_learner, "item": item, "names": await names_of(ctx, learner)},
        **{"concept": concept, "q": words, "after": after},
    }
    return await ctx.page("dialogues/start.html", 400 if error else 200, error=error, **shown)


@router.post("")
async def start(ctx: InCourse, concept: str = "", q: str = "") -> Response:
    fields = await ctx.form()
    learner, item = fields.get("learner", "").strip(), fields.get("item", "")
    try:
        learner = await learner_meant(ctx, learner)
        if fields.get("do") == "show":
            return redirect(ctx.url("dialogues", learner=learner, concept=concept, q=q))
        request = tutor.StartDialogueRequest(**ctx.request_fields(fields), **learner_fields(learner), item=item)
        dialogue = (await ctx.client.start_dialogue(request, within=INTERACTIVE_TIMEOUT)).dialogue
    except (InputError, CallError) as error:
        return await _start_page(ctx, learner, item, form_error_message(error))
    return redirect(ctx.url("dialogues", dialogue.id))


@router.get("/{dialogue_id:id}")
async def show(ctx: InCourse, dialogue_id: str) -> Response:
    return await _dialogue_page(ctx, dialogue_id, {}, "")


async def _dialogue_page(ctx: PageContext, dialogue_id: str, given: Mapping[str, str], error: str) -> Response:
    request = tutor.GetDialogueRequest(course=ctx.course.name, dialogue_id=dialogue_id)
    dialogue = (await ctx.client.get_dialogue(request)).dialogue
    shown = {"dialogue": dialogue, "tutor": tutor, "typed": rejected_reply(given, dialogue.version)}
    names = await names_of(ctx, dialogue.learner)
    return await ctx.page("dialogues/one.html", 400 if error else 200, error=error, names=names, **shown)


@router.post("/{dialogue_id:id}")
async def reply(ctx: InCourse, dialogue_id: str) -> Response:
    fields, client = await ctx.form(), ctx.client
    try:
        if fields.get("do") == "end":
            end = tutor.EndDialogueRequest(**ctx.request_fields(fields), dialogue_id=dialogue_id)
            await client.end_dialogue(end)
        else:
            request = tutor.ReplyToDialogueRequest(
                **ctx.request_fields(fields),
                dialogue_id=dialogue_id,
                version=integer_field(fields, "version"),
                reply=reply_to_tutor(fields),
            )
            await client.reply_to_dialogue(request, within=INTERACTIVE_TIMEOUT)
    except (InputError, CallError) as error:
        return await _dialogue_page(ctx, dialogue_id, fields, form_error_message(error))
    return redirect(ctx.url("dialogues", dialogue_id))
