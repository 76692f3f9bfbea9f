"""Reads the JSON that platforms send, with the liberties that they take."""

from typing import Annotated, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from stepwell.errors import InputError
from stepwell.limits import ID_LENGTH

_D = TypeVar("_D", bound=BaseModel)


def _one_line(value: object) -> str:
    return " ".join(str(value or "").replace("\0", "").split())[:ID_LENGTH]


Id: TypeAlias = Annotated[str, StringConstraints(min_length=1, max_length=255, pattern=r"^[^\x00]*$")]
Label: TypeAlias = Annotated[str, BeforeValidator(_one_line)]
"""Text to show, cut to one short line. Null is empty."""
Address: TypeAlias = Annotated[str, BeforeValidator(lambda value: value or "")]
OBJECT = BeforeValidator(lambda value: value or {})
"""Takes null as an empty object, and so the `[]` that PHP writes for one."""


class Document(BaseModel):
    """Part of a platform's message. Unknown members are ignored, and an id may be a number."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


def read_document(kind: type[_D], text: bytes, what: str) -> _D:
    """Parse JSON. Raise InputError, which names `what` it should have been and its first fault."""
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part).rpartition("/")[2] for part in fault["loc"])
        if not place:
            raise InputError(f"{what} is not the JSON that LTI prescribes.") from None
        raise InputError(f"{what} has no {'' if fault['type'] == 'missing' else 'valid '}{place}.") from None
