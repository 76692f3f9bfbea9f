"""Converts a QTI item result to the request that answers a test's question."""

import math
from contextlib import suppress
from typing import Any

from stepwell.errors import InputError
from stepwell.v1.cat_pb2 import AnswerTestRequest
from stepwell.v1.response_pb2 import Answer
from stepwell_gateway.ims.messages import ItemResult

_LOST = "CONNECTION_LOST"
"""The standard has no word for a lost connection, and lets a platform report outcomes of its own."""


def answer_from_result(result: ItemResult) -> AnswerTestRequest | None:
    """Return a request with only the result's answer, or None while the platform has yet to score the item.

    The score is SCORE out of MAXSCORE, or else out of its normalMaximum. With neither, as from TAO, cat-selector
    knows what it is out of. A penalty counts as 0.
    """
    status, item = result.session_status.lower(), repr(result.identifier)
    if _is_lost(result):
        return AnswerTestRequest(answer=Answer(connection_lost=True))
    if status.startswith("pending"):
        return None
    # Before any attempt, an outcome has its default value, whatever that is.
    if status == "initial":
        return AnswerTestRequest(answer=Answer(skipped=True))
    score, maximum = result.outcome("SCORE"), result.outcome("MAXSCORE")
    others = [variable for variable in result.outcome_variables if variable.identifier.upper() != _LOST]
    if score is None and others:
        raise InputError(f"The item {item} has outcomes, and none is SCORE. Send its score under that name.")
    if score is None or score.value is None:
        return AnswerTestRequest(answer=Answer(skipped=True))
    points = max(parse_number(f"SCORE of {item}", score.value), 0)
    stated = maximum.value if maximum and maximum.value is not None else score.normal_maximum
    if stated is None:
        return AnswerTestRequest(answer=Answer(score=min(points, 1)), points=points)
    if (most := parse_number(f"MAXSCORE of {item}", stated)) <= 0:
        raise InputError(f"The MAXSCORE of {item} is {most:g}. It must be above 0.")
    # Partial marks that were added up can overshoot by a rounding error.
    if points > most * (1 + 1e-6):
        raise InputError(f"The SCORE of {item} is {points:g}, which is over its MAXSCORE of {most:g}.")
    return AnswerTestRequest(answer=Answer(score=min(points / most, 1)))


def _is_lost(result: ItemResult) -> bool:
    if (lost := result.outcome(_LOST)) is None or lost.value is None:
        return False
    if (said := str(lost.value).lower()) not in ("true", "1", "false", "0"):
        raise InputError(f"The {_LOST} of {result.identifier!r} must be true or false.")
    return said in ("true", "1")


def parse_number(name: str, given: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(value := float(given)):
            return value
    raise InputError(f"The {name} is not a number.")
