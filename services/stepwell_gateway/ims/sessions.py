"""The routes that create, answer and end a session. A session is a test, and its identifier is the test's id."""

import uuid

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.errors import InputError
from stepwell.v1 import cat_pb2 as cat
from stepwell_gateway.errors import HttpError
from stepwell_gateway.frontend import BackendParam
from stepwell_gateway.ims import stages
from stepwell_gateway.ims.identifiers import SECTION_PATH, SectionAddress, SectionParam
from stepwell_gateway.ims.messages import CreateSessionBody, ItemResult, SubmittedResults
from stepwell_gateway.ims.oauth import DELIVER, require_scope
from stepwell_gateway.ims.scores import answer_from_result, parse_number
from stepwell_gateway.request_reading import idempotency_key, read_json

_ANONYMOUS = "anonymous-"

router = APIRouter(dependencies=[require_scope(DELIVER)])


@router.post(SECTION_PATH + "/sessions")
async def create_session(address: SectionParam, request: Request, backend: BackendParam) -> Response:
    given = CreateSessionBody.parse(await read_json(request))
    learner, ability = given.prior("sourcedId"), given.prior("initialEstimatedAbility")
    if learner is not None and type(learner) not in (str, int):
        raise InputError("The sourcedId in priorData must be text.")
    # A retry must be the same request, so its key decides the name of a learner who has none.
    key = idempotency_key(request)
    unnamed = uuid.uuid5(uuid.NAMESPACE_URL, f"{address.id}/{key}") if key else uuid.uuid4()
    start = cat.StartTestRequest(
        course=address.course,
        request_id=key,
        section_id=address.id,
        learner=f"{_ANONYMOUS}{unnamed.hex}" if learner is None else str(learner),
        # TAO sends 0 for every learner, which must not override the section's start.
        settings=cat.TestSettings(start_ability=parse_number("initialEstimatedAbility", ability or 0) or None),
    )
    test = (await backend.client.start_test(start)).test
    return JSONResponse({"sessionIdentifier": test.id, **stages.next_stage(test, len(test.asked))}, 201)


@router.post(SECTION_PATH + "/sessions/{session:id}/results")
async def submit_results(address: SectionParam, session: str, request: Request, backend: BackendParam) -> Response:
    test = await _fetch_test(backend.client, address, session)
    given = SubmittedResults.parse(await read_json(request))
    results = {result.identifier: result for result in given.assessment_result.item_result}
    answered = stages.parse_session_state(given.session_state)
    if test.stop_reason in (cat.STOP_REASON_ENDED, cat.STOP_REASON_EXPIRED):
        raise HttpError(404, f"The session {session!r} has been ended, or has expired.")
    if answered is not None and answered < len(test.asked) and test.asked[answered].item in results:
        # A retry, however late, gets the reply that its first attempt got.
        answered += 1
    elif test.question.item in results:
        learner = given.assessment_result.context.sourced_id
        test, answered = await _submit_answer(backend.client, test, results[test.question.item], learner)
    elif results and results.keys().isdisjoint([test.abandoned, *(asked.item for asked in test.asked)]):
        waiting = f" It is waiting for {test.question.item!r}." if test.question.item else ""
        raise InputError(f"The session has asked none of these items.{waiting}")
    else:
        answered = len(test.asked)
    estimate = stages.assessment_result(test, answered, results)
    return JSONResponse({**stages.next_stage(test, answered), "assessmentResult": estimate}, 201)


@router.delete(SECTION_PATH + "/sessions/{session:id}")
async def end_session(address: SectionParam, session: str, backend: BackendParam) -> Response:
    test = await _fetch_test(backend.client, address, session)
    await backend.client.end_test(cat.EndTestRequest(course=test.course, test_id=test.id))
    return Response(status_code=204)


async def _fetch_test(client: Client, address: SectionAddress, session: str) -> cat.Test:
    await client.get_section(cat.GetSectionRequest(course=address.course, section_id=address.id))
    unknown = HttpError(404, f"The section has no session {session[:200]!r}.")
    try:
        test = (await client.get_test(cat.GetTestRequest(course=address.course, test_id=session))).test
    except CallError as error:
        raise (unknown if error.code in (StatusCode.NOT_FOUND, StatusCode.INVALID_ARGUMENT) else error) from None
    if test.section_id != address.id:
        raise unknown
    return test


async def _submit_answer(client: Client, test: cat.Test, result: ItemResult, learner: str) -> tuple[cat.Test, int]:
    """Answer the open question. Return the test, and the number of answers that the reply should reflect."""
    before = len(test.asked)
    if (request := answer_from_result(result)) is None:
        return test, before
    request.course, request.test_id, request.version = test.course, test.id, test.version
    if learner and not before and test.learner.startswith(_ANONYMOUS):
        request.for_learner = learner
    try:
        test = (await client.answer_test(request)).test
    except CallError as error:
        if error.code is not StatusCode.ABORTED:
            raise
        # A retry has raced its own first attempt.
        test = (await client.get_test(cat.GetTestRequest(course=test.course, test_id=test.id))).test
        if len(test.asked) == before and test.stop_reason != cat.STOP_REASON_TIME_LIMIT:
            raise
    # An answer that came too late was not taken.
    return test, min(before + 1, len(test.asked))
