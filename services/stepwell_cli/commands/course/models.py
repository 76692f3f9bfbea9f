"""`stepwell fit`, `rollback` and `status`: fit, restore and show a course's model."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from stepwell_cli.options.shared import LOCAL_SERVER, CourseName, ItemModelName, Json, Server, text_option
from stepwell_cli.output import print_json, print_text, progress

if TYPE_CHECKING:
    from stepwell.client import Client
    from stepwell.v1.course_pb2 import Content, Course, Model
    from stepwell.v1.evaluator_pb2 import GetQualityResponse
    from stepwell.v1.psychometrics_pb2 import Fit
    from stepwell.v1.statistics_pb2 import GetLogStatisticsResponse

_MAX_FLAGGED_SHOWN = 10


def fit(
    course: CourseName,
    model: ItemModelName = "",
    tracer: Annotated[
        str,
        text_option(
            "--tracer",
            "NAME",
            "The knowledge tracer: trees, elo, dkt, dneuralcdm or sakt. [default: the course's current one, or trees]",
        ),
    ] = "",
    force: Annotated[bool, typer.Option("--force", help="Use the new model even if it predicts worse.")] = False,
    rescale: Annotated[bool, typer.Option("--rescale", help="Start a new ability scale, with no anchors.")] = False,
    server: Server = LOCAL_SERVER,
    json: Json = False,
) -> None:
    """Fit a new model to a course's log, and use it unless it predicts holdout learners worse.

    The fit goes on in the service if you stop waiting.

    Example: stepwell fit --course algebra --model 3pl
    """
    from stepwell.client.courses import fit_course
    from stepwell.errors import InputError
    from stepwell.v1 import psychometrics_pb2 as psy
    from stepwell_cli.server_calls import with_client

    settings = psy.FitSettings(kind=model, tracer=tracer, force=force, rescale=rescale)
    with progress("Fitting"):
        ended = with_client(server, lambda client: fit_course(client, course, settings))
    if ended.status == psy.FIT_STATUS_TOO_LITTLE_DATA:
        raise InputError(ended.outcome)
    if ended.status == psy.FIT_STATUS_FAILED:
        print_text(f"Error: the fit failed. {ended.outcome}", stderr=True)
        raise typer.Exit(1)
    if json:
        print_json({"course": course, **_fit_json(ended)})
    else:
        print_text(f"{ended.outcome} The course is on model {ended.model}.")
        if ended.status == psy.FIT_STATUS_REJECTED:
            print_text("To use the new model all the same, add --force.")


def _fit_json(fit: "Fit") -> dict[str, Any]:
    from stepwell.v1.psychometrics_pb2 import FitStatus

    judged = fit.judgement if fit.HasField("judgement") else None
    return {
        "fit": fit.number,
        "status": FitStatus.Name(fit.status).removeprefix("FIT_STATUS_").lower(),
        "responses": fit.responses,
        "model": fit.model,
        "outcome": fit.outcome,
        "judgement": judged and {field.name: getattr(judged, field.name) for field in judged.DESCRIPTOR.fields},
    }


def rollback(
    course: CourseName,
    to: Annotated[
        int | None,
        typer.Option("--to", metavar="MODEL", min=0, max=2**31 - 1, help="The model's number. [default: the previous]"),
    ] = None,
    server: Server = LOCAL_SERVER,
    json: Json = False,
) -> None:
    """Go back to an earlier model. It is restored as a copy with a new number.

    Example: stepwell rollback --course algebra
    """
    from stepwell.v1.psychometrics_pb2 import RestoreModelRequest
    from stepwell_cli.server_calls import with_client

    reply = with_client(server, lambda client: client.restore_model(RestoreModelRequest(course=course, model=to)))
    if json:
        print_json({"course": course, "model": reply.course.model, "restored_from": reply.restored_from})
    else:
        print_text(f"The course is on model {reply.course.model}, which is the same as model {reply.restored_from}.")
        print_text("`stepwell status` names any items whose question or key has changed since that was fitted.")


def status(course: CourseName, server: Server = LOCAL_SERVER, json: Json = False) -> None:
    """Show a course's log, model and last fit, how well it predicts live answers, and the items that need a look.

    Example: stepwell status --course algebra
    """
    from stepwell.course.wording import pluralize, quote_list
    from stepwell_cli.server_calls import with_client

    found, content, model, last, quality, log = with_client(server, lambda client: _fetch_status(client, course))
    retired = dict.fromkeys(item.id for item in content.items if item.retired)
    exam_only = [item.id for item in content.items if item.exam_only]
    flagged = {item.id: list(item.flags) for item in model.items if item.flags and item.id not in retired}
    links = [] if content.prerequisites else model.inferred_prerequisites
    restored_from = model.restored_from if model.HasField("restored_from") else None
    if json:
        means = ("log_loss", "brier", "predicted", "observed")
        return print_json(
            {
                "course": course,
                **{name: getattr(found, name) for name in ("revision", "model", "uncalibrated", "regrading")},
                "kind": model.kind or None,
                "tracer": model.tracer,
                "restored_from": restored_from,
                "learners": log.learners,
                "responses": log.responses,
                "mean_score": log.mean_score if log.responses else None,
                "fitted_responses": model.responses,
                "items": len(content.items),
                "retired": list(retired),
                "exam_only": exam_only,
                "held": {item.id: item.responses for item in log.held},
                "fitted_items": len(model.items),
                "inferred_prerequisites": [{"prerequisite": x.prerequisite, "concept": x.concept} for x in links],
                "last_fit": last and _fit_json(last),
                "predictions": quality.predictions,
                **{name: getattr(quality, name) if quality.predictions else None for name in means},
                "flags": flagged,
                "findings": [
                    {"item": one.item, "shift": one.shift, "responses": one.responses, "text": one.text}
                    for one in quality.findings
                ],
            }
        )
    print_text(f"{course}: revision {found.revision}, model {found.model}.", style="bold")
    mean = f", with a mean score of {log.mean_score:.1%}" if log.responses else ""
    print_text(f"The log has {pluralize(log.responses, 'response')} of {pluralize(log.learners, 'learner')}{mean}.")
    if restored_from is not None:
        print_text(f"It was rolled back: the model is a copy of model {restored_from}.")
    if found.uncalibrated:
        print_text("It is not calibrated, and runs on authored or default parameters.")
    else:
        print_text(f"Item model {model.kind} and tracer {model.tracer}, fitted to {model.responses:,} responses.")
        print_text(f"Items fitted: {len(model.items):,} of {len(content.items):,}.")
    if retired:
        print_text(f"Retired: {quote_list(retired)}.", wrap=True)
    if exam_only:
        print_text(f"For exams only: {quote_list(exam_only)}.", wrap=True)
    if log.held:
        held = pluralize(sum(item.responses for item in log.held), "response")
        print_text(f"Held until the course has {quote_list([item.id for item in log.held])}: {held}.", wrap=True)
    if links:
        print_text(f"Prerequisites inferred from the log: {len(links):,}. --json lists them.")
    if found.regrading:
        print_text("A key was corrected, and stored replies are being graded again.")
    if last:
        which = f"Fit {last.number}{' (automatic)' * last.automatic}, of {pluralize(last.responses, 'response')}"
        print_text(
            f"{which}, left model {last.model}. {last.outcome}" if last.outcome else f"{which}, is running.", wrap=True
        )
    if quality.predictions:
        print_text(
            f"Live predictions: {quality.predictions:,}, with log loss {quality.log_loss:.3f}. "
            f"Expected right: {quality.predicted:.1%}. Right: {quality.observed:.1%}."
        )
    for finding in quality.findings:
        print_text(f"{finding.item}: {finding.text}", wrap=True)
    for item, flags in list(flagged.items())[:_MAX_FLAGGED_SHOWN]:
        print_text(f"{item}: {'; '.join(flags)}")
    if len(flagged) > _MAX_FLAGGED_SHOWN:
        print_text(f"Items with flags: {len(flagged):,}. --json lists them all.")


async def _fetch_status(
    client: "Client", name: str
) -> tuple["Course", "Content", "Model", "Fit | None", "GetQualityResponse", "GetLogStatisticsResponse"]:
    from grpc import StatusCode

    from stepwell.client import CallError
    from stepwell.client.courses import fetch_content, fetch_model
    from stepwell.v1.evaluator_pb2 import GetQualityRequest
    from stepwell.v1.psychometrics_pb2 import GetCourseRequest, GetFitRequest
    from stepwell.v1.statistics_pb2 import GetLogStatisticsRequest

    course = (await client.get_course(GetCourseRequest(course=name))).course
    try:
        last = (await client.get_fit(GetFitRequest(course=name))).fit
    except CallError as error:
        if error.code is not StatusCode.NOT_FOUND:
            raise
        last = None
    quality = await client.get_quality(GetQualityRequest(course=name, model=course.model))
    content = await fetch_content(client, name, course.revision)
    log = await client.get_log_statistics(GetLogStatisticsRequest(course=name))
    return course, content, await fetch_model(client, name, course.model), last, quality, log
