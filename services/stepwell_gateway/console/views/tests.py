"""The pages of an adaptive test."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT, LATE, RESUMED
from stepwell.errors import InputError
from stepwell.v1 import cat_pb2 as cat
from stepwell_gateway.console import forms
from stepwell_gateway.console.asked_questions import asked_questions
from stepwell_gateway.console.known_learners import learner_meant
from stepwell_gateway.console.learner_names import names_of
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect

router = APIRouter(prefix="/courses/{course:id}/tests")

_CONDITIONS = ("exam", "time_limit", "attempts", "pass_mark")
_NOTICES = {"resumed": RESUMED, "late": LATE}


@router.get("")
async def form(ctx: InCourse, learner: str = "") -> Response:
    return await _start_page(ctx, learner.strip(), {}, "")


async def _start_page(ctx: PageContext, learner: str, given: Mapping[str, str], error: str) -> Response:
    theirs = cat.ListTestsRequest(course=ctx.course.name, learner=learner, page_size=forms.RECENT_SESSIONS)
    recent = (await ctx.client.list_tests(theirs)).tests if learner else []
    selectors = (await ctx.client.list_selectors(cat.ListSelectorsRequest())).selectors
    fields = {"learner": learner, "length": "10", "selector": "lacat", **dict.fromkeys(_CONDITIONS, ""), **given}
    shown = {"learner": learner, "form": fields, "recent": recent, "selectors": selectors}
    names = await names_of(ctx, learner)
    return await ctx.page("tests/start.html", 400 if error else 200, error=error, names=names, **shown)


@router.post("")
async def start(ctx: InCourse) -> Response:
    fields = await ctx.form()
    learner = fields.get("learner", "").strip()
    try:
        learner = await learner_meant(ctx, learner)
        request = cat.StartTestRequest(
            **ctx.request_fields(fields), **forms.learner_fields(learner), settings=_settings(fields)
        )
        reply = await ctx.client.start_test(request, within=INTERACTIVE_TIMEOUT)
    except (InputError, CallError) as error:
        return await _start_page(ctx, forms.if_valid(learner), fields, forms.form_error_message(error))
    return redirect(ctx.url("tests", reply.test.id, notice="resumed" * reply.resumed))


def _settings(fields: Mapping[str, str]) -> cat.TestSettings:
    return cat.TestSettings(
        max_items=forms.integer_field(fields, "length", "number of questions"),
        selector=fields.get("selector", ""),
        exam=fields.get("exam", "").strip(),
        time_limit_seconds=forms.minutes_field(fields, "time_limit", "time limit"),
        max_attempts=forms.integer_field(fields, "attempts", "number of attempts") if fields.get("attempts") else None,
        pass_mark=forms.number_field(fields, "pass_mark"),
    )


@router.get("/{test_id:id}")
async def show(ctx: InCourse, test_id: str, notice: str = "") -> Response:
    return await _session_page(ctx, test_id, {}, "", _NOTICES.get(notice, ""))


async def _session_page(
    ctx: PageContext, test_id: str, given: Mapping[str, str], error: str, notice: str = ""
) -> Response:
    test = (await ctx.client.get_test(cat.GetTestRequest(course=ctx.course.name, test_id=test_id))).test
    if error and test.stop_reason == cat.STOP_REASON_TIME_LIMIT:
        error, notice = "", LATE
    template = "tests/result.html" if test.stop_reason else "tests/question.html"
    status, reply = 400 if error else 200, forms.rejected_reply(given, test.version)
    shown = {"test": test, "typed": reply, "put": await asked_questions(ctx, test)}
    names = await names_of(ctx, test.learner)
    return await ctx.page(template, status, error=error, notice=notice, names=names, **shown)


@router.post("/{test_id:id}")
async def answer(ctx: InCourse, test_id: str) -> Response:
    fields, client = await ctx.form(), ctx.client
    try:
        if fields.get("do") == "end":
            await client.end_test(cat.EndTestRequest(**ctx.request_fields(fields), test_id=test_id))
        else:
            request = cat.AnswerTestRequest(
                **ctx.request_fields(fields),
                test_id=test_id,
                version=forms.integer_field(fields, "version"),
                answer=forms.answer_from_form(fields),
            )
            if not (await client.answer_test(request, within=INTERACTIVE_TIMEOUT)).response_id:
                return redirect(ctx.url("tests", test_id, notice="late"))
    except (InputError, CallError) as error:
        return await _session_page(ctx, test_id, fields, forms.form_error_message(error))
    return redirect(ctx.url("tests", test_id))
