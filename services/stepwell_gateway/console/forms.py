"""Reads the console's forms, and words their errors."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.wording.timing import seconds_in
from stepwell.course.grading.keys import MAX_PIECES
from stepwell.course.grading.pieces import join_pieces
from stepwell.errors import InputError
from stepwell.limits import TIME_LIMIT_SECONDS, check_id
from stepwell.v1.response_pb2 import Answer
from stepwell_gateway.console.rendering.page_words import NO_LABELS, in_page_words

RECENT_SESSIONS = 5

_MAX_DIGITS = 9
_MAX_MINUTES = TIME_LIMIT_SECONDS // 60
_ANSWER_OF_BUTTON = {"right": Answer(score=1), "wrong": Answer(score=0), "skip": Answer(skipped=True)}
_REPLY_OF_BUTTON = {"hint": "hint", "stuck": "I don't know"}


def learner_fields(learner: str) -> dict[str, Any]:
    """Return the fields of a request for this learner, or with none, for a trial, which stores nothing."""
    return {"learner": learner, "dry_run": not learner}


def if_valid(learner: str) -> str:
    """Return the learner's id, or "" if no learner can have it, so that a form's page can be shown with its error."""
    with suppress(InputError):
        check_id("learner", learner)
        return learner
    return ""


def answer_from_form(fields: Mapping[str, str]) -> Answer:
    return _ANSWER_OF_BUTTON.get(fields.get("do", "")) or Answer(reply=reply_from_form(fields))


def reply_to_tutor(fields: Mapping[str, str]) -> str:
    if not (said := _REPLY_OF_BUTTON.get(fields.get("do", "")) or reply_from_form(fields)):
        raise InputError("Write a reply, or ask for a hint.")
    return said


def reply_from_form(fields: Mapping[str, str]) -> str:
    """Return the reply that was typed, or else the one that the question's fields make up."""
    if typed := fields.get("reply", "").strip() or fields.get("choice"):
        return typed
    if "rank.0" in fields:
        return _ordering(_values(fields, "rank"))
    if "parts" in fields:
        names = (f"part.{place}" for place in range(min(integer_field(fields, "parts"), MAX_PIECES)))
        pieces = [fields.get(name) or "; ".join(_values(fields, name)) for name in names]
        return join_pieces(pieces) if any(map(str.strip, pieces)) else ""
    return join_pieces(_values(fields, "pick"))


def _values(fields: Mapping[str, str], group: str) -> list[str]:
    return [value for name, value in fields.items() if name.startswith(f"{group}.")]


def _ordering(values: list[str]) -> str:
    """Return the choices in order. Each value is a place, a space and the choice."""
    ranked = {rank: choice for rank, _, choice in (value.partition(" ") for value in values)}
    places = [str(rank) for rank in range(1, len(values) + 1)]
    if ranked.keys() != set(places):
        raise InputError(f"Give each choice a place of its own, from 1 to {len(values)}.")
    return join_pieces(ranked[rank] for rank in places)


def integer_field(fields: Mapping[str, str], name: str, label: str = "") -> int:
    """Return the whole number in a field. `label` names it in an error, as in "number of questions"."""
    given, label = fields.get(name, "").strip(), label or name.replace("_", " ")
    if not (given.isascii() and given.isdecimal()):
        raise InputError(f"The {label} must be a whole number.")
    if len(given) > _MAX_DIGITS:
        raise InputError(f"The {label} is too large.")
    return int(given)


def number_field(fields: Mapping[str, str], name: str, label: str = "") -> float | None:
    """Return the number in a field, or None if it was left empty. `label` names it in an error."""
    if not (given := fields.get(name, "").strip()):
        return None
    with suppress(ValueError):
        if math.isfinite(value := float(given)):
            return value
    raise InputError(f"The {label or name.replace('_', ' ')} must be a number.")


def minutes_field(fields: Mapping[str, str], name: str, label: str) -> int | None:
    """Return as seconds the minutes in a field, or None if it was left empty. `label` names it in an error."""
    if (minutes := number_field(fields, name, label)) is None:
        return None
    if not 0 <= minutes <= _MAX_MINUTES:
        raise InputError(f"The {label} is {minutes:,.10g} minutes. It must be from 0 to {_MAX_MINUTES:,}.")
    return seconds_in(label, minutes)


def form_error_message(error: InputError | CallError, labels: Mapping[str, str] = NO_LABELS) -> str:
    """Return the message to show above the form. Raise the error again if changing the form cannot fix it.

    The message names no field, flag or command. `labels` has this form's own words for a request's fields, such as
    `{"max_items": "length of the test"}`, where those of `page_words` do not fit.
    """
    if isinstance(error, InputError) or error.code in (StatusCode.INVALID_ARGUMENT, StatusCode.FAILED_PRECONDITION):
        return in_page_words(str(error), labels)
    if error.code in (StatusCode.ABORTED, StatusCode.ALREADY_EXISTS):
        return "That page was out of date, so nothing was changed. This is the current one."
    raise error


def rejected_reply(fields: Mapping[str, str], version: int) -> Mapping[str, str]:
    """Return the fields that were sent, to show them again, if their question is still the open one."""
    return fields if fields.get("version") == str(version) else {}
