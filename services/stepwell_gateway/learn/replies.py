"""Reads a learner's form, and says in their words why a reply was not taken."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias

from fastapi import Depends, Request
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.limits import check_reply
from stepwell.v1.course_pb2 import Question
from stepwell.v1.response_pb2 import Answer
from stepwell_gateway.console.forms import reply_from_form
from stepwell_gateway.request_reading import read_form

OUT_OF_DATE = "That page was out of date, so its answer was not counted. This is where you are now."
WITHHELD = "This waits while you are in a test, because it could give an answer away. Finish the test, and come back."


async def sent_form(request: Request) -> dict[str, str]:
    """Return the fields of a posted form, and keep them for the page of an error."""
    if request.method != "POST":
        return {}
    request.state.form = fields = await read_form(request)
    return fields


Form: TypeAlias = Annotated[dict[str, str], Depends(sent_form)]


def own_answer(fields: Mapping[str, str]) -> Answer:
    """Return the reply or the skip. Unlike a teacher's form, a learner's cannot give a mark."""
    if fields.get("do") == "skip":
        return Answer(skipped=True)
    if not (reply := reply_from_form(fields)):
        raise InputError("You have not given an answer yet.")
    check_reply(reply)
    return Answer(reply=reply)


def refusal(error: InputError | CallError, question: Question) -> str:
    """Return why the reply to a question was not taken. Raise the error again if it is not about the reply."""
    if isinstance(error, InputError):
        return str(error)
    if error.code in (StatusCode.ABORTED, StatusCode.ALREADY_EXISTS):
        return OUT_OF_DATE
    if error.code is StatusCode.FAILED_PRECONDITION:
        return WITHHELD
    if error.code is not StatusCode.INVALID_ARGUMENT:
        raise error
    # Only a fault of the item names it.
    if repr(question.item) in str(error):
        return "This question cannot be marked. Please tell your teacher."
    advice = "Check each part" if question.parts or question.choices else "Give one answer, with nothing else round it"
    return f"Stepwell could not read that answer, so it has not been marked. {advice}, and send it again."
