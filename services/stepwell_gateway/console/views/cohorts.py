"""The pages that start a cohort, show its progress and serve its report."""

import asyncio
from itertools import count

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.cohort_reports import cohort_report, have_the_same_learners
from stepwell.errors import InputError
from stepwell.limits import check_id
from stepwell.v1 import simulator_pb2 as sim
from stepwell.v1.cat_pb2 import ListSelectorsRequest
from stepwell.v1.paths_pb2 import ListPoliciesRequest
from stepwell.v1.psychometrics_pb2 import GetCourseRequest, ListCoursesRequest
from stepwell_gateway.console.forms import integer_field
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.paging import PAGE_SIZE
from stepwell_gateway.console.rendering.report import report_download, report_in_console
from stepwell_gateway.errors import HttpError, reply_or_none, to_http_error

_USUAL = {"learners": 100, "selector": "mfi", "policy": "default", "learner_model": "", "exercises": 15, "seed": 0}

router = APIRouter()


@router.get("/courses/{course:id}/cohorts")
async def cohorts(ctx: InCourse, after: str = "") -> Response:
    return await _list_page(ctx, after, {}, "")


async def _list_page(ctx: PageContext, after: str, given: dict[str, str], error: str) -> Response:
    found, more = await _fetch_cohorts(ctx, after)
    taken = {cohort.course for cohort in found}
    free = next(name for number in count(1) if (name := f"{ctx.course.name[:180]}-cohort-{number}") not in taken)
    selectors, policies, models = await asyncio.gather(
        ctx.client.list_selectors(ListSelectorsRequest()),
        ctx.client.list_policies(ListPoliciesRequest()),
        ctx.client.list_learner_models(sim.ListLearnerModelsRequest()),
    )
    shown = {"selectors": selectors.selectors, "policies": policies.policies, "learner_models": models.learner_models}
    form = {"name": free, **_USUAL, **given}
    return await ctx.page(
        "cohorts/list.html",
        400 if error else 200,
        cohorts=found,
        after=after,
        more=more,
        form=form,
        error=error,
        **shown,
    )


async def _fetch_cohorts(ctx: PageContext, after: str = "") -> tuple[list[sim.Cohort], str]:
    """Return the cohorts among a page of the course's forks, and the next page's token."""
    ctx.backend.require("GetCohort")
    request = ListCoursesRequest(forked_from=ctx.course.name, page_size=PAGE_SIZE, page_token=after)
    forks = await ctx.client.list_courses(request)
    calls = (ctx.client.get_cohort(sim.GetCohortRequest(course=fork.course.name)) for fork in forks.courses)
    replies = await asyncio.gather(*(reply_or_none(call, StatusCode.NOT_FOUND) for call in calls))
    return [reply.cohort for reply in replies if reply], forks.next_page_token


@router.post("/courses/{course:id}/cohorts")
async def start(ctx: InCourse) -> Response:
    ctx.backend.require("StartCohort")
    given = await ctx.form()
    try:
        request = sim.StartCohortRequest(
            course=given.get("name", "").strip(),
            request_id=given.get("request_id", ""),
            source=ctx.course.name,
            settings=_settings({name: str(value) for name, value in _USUAL.items()} | given),
        )
        check_id("cohort's name", request.course)
        await ctx.client.start_cohort(request)
    except (InputError, CallError) as error:
        if to_http_error(error).status_code not in (400, 403, 409):
            raise
        return await _list_page(ctx, "", given, str(error))
    return redirect(ctx.url("cohorts", request.course))


def _settings(fields: dict[str, str]) -> sim.CohortSettings:
    return sim.CohortSettings(
        learners=integer_field(fields, "learners", "number of learners"),
        exercises=integer_field(fields, "exercises", "number of exercises"),
        seed=integer_field(fields, "seed"),
        selector=fields["selector"],
        policy=fields["policy"],
        learner_model=fields["learner_model"],
    )


async def _fetch_cohort(ctx: PageContext, name: str) -> sim.Cohort:
    if (await ctx.client.get_course(GetCourseRequest(course=name))).course.forked_from != ctx.course.name:
        raise HttpError(404, f"The course has no cohort {name!r}.")
    return (await ctx.client.get_cohort(sim.GetCohortRequest(course=name))).cohort


@router.get("/courses/{course:id}/cohorts/{name:id}")
async def cohort(ctx: InCourse, name: str) -> Response:
    found = await _fetch_cohort(ctx, name)
    others = [] if found.status == sim.COHORT_STATUS_RUNNING else (await _fetch_cohorts(ctx))[0]
    baselines = [
        other
        for other in others
        if other.course != name and other.finished_learners and have_the_same_learners(other, found)
    ]
    return await ctx.page("cohorts/one.html", cohort=found, baselines=baselines)


@router.post("/courses/{course:id}/cohorts/{name:id}/cancel")
async def cancel(ctx: InCourse, name: str) -> Response:
    request_id = (await ctx.form()).get("request_id", "")
    await _fetch_cohort(ctx, name)
    await ctx.client.cancel_cohort(sim.CancelCohortRequest(course=name, request_id=request_id))
    return redirect(ctx.url("cohorts", name))


@router.get("/courses/{course:id}/cohorts/{name:id}/report")
async def report(ctx: InCourse, name: str, baseline: str = "", download: bool = False) -> Response:
    await _fetch_cohort(ctx, name)
    found = await cohort_report(ctx.client, name, baseline)
    return report_download(found, name) if download else report_in_console(ctx, found, name, baseline)
