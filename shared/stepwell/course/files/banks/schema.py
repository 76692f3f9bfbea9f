"""The pydantic schema of a bank in JSON or YAML."""

from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Discriminator,
    Field,
    FiniteFloat,
    Tag,
    model_validator,
)
from pydantic_core import PydanticCustomError

from stepwell.course.files.banks.parameters import graded_parameters
from stepwell.course.files.banks.question_entry import ONE_OR_MORE, AnswerEntry, QuestionEntry, StrictEntry, Text, Texts
from stepwell.course.items import Item, Parameters, Step, Threshold

FORMAT = 1

_Name = Annotated[Text, Field(min_length=1)]


class ThresholdEntry(StrictEntry):
    score: FiniteFloat
    b: FiniteFloat


class ParametersEntry(BaseModel):
    """An item's parameters. A null is refused here, where a default would pass for a measured value."""

    model_config = StrictEntry.model_config

    a: FiniteFloat = 1.0
    b: FiniteFloat = 0.0
    c: Annotated[float, Field(ge=0, lt=1)] = 0.0
    thresholds: tuple[ThresholdEntry, ...] = ()

    @model_validator(mode="after")
    def _check_thresholds(self) -> Self:
        try:
            self.build()
        except ValueError as error:
            raise PydanticCustomError("thresholds", "Here {problem}", {"problem": str(error)}) from None
        return self

    def build(self) -> Parameters:
        if not self.thresholds:
            return Parameters(self.a, self.b, self.c)
        b = self.b if "b" in self.model_fields_set else None
        return graded_parameters(self.a, b, self.c, [Threshold(level.score, level.b) for level in self.thresholds])


class StepEntry(QuestionEntry):
    hints: "_Hints" = ()
    concepts: Texts = ()
    doubt: Text = ""

    def build(self) -> Step:
        return replace(self.question(), hints=_build_hints(self.hints), concepts=self.concepts, doubt=self.doubt)


HINT_TAGS = ("<hint>", "<scaffold>")
"""Pydantic puts these in an error's location, though they are no keys of the file."""
_Hint = Annotated[
    Annotated[Text, Tag(HINT_TAGS[0])] | Annotated[StepEntry, Tag(HINT_TAGS[1])],
    Discriminator(lambda hint: HINT_TAGS[isinstance(hint, dict)]),
]
_Hints = Annotated[tuple[_Hint, ...], ONE_OR_MORE]


def _build_hints(hints: tuple[str | StepEntry, ...]) -> tuple[str | Step, ...]:
    return tuple(hint if isinstance(hint, str) else hint.build() for hint in hints)


class ItemEntry(QuestionEntry):
    id: _Name = Field(validation_alias=AliasChoices("id", "item"))
    concepts: Texts = Field((), validation_alias=AliasChoices("concepts", "concept"))
    solution: Text = ""
    steps: tuple[StepEntry, ...] = ()
    hints: _Hints = ()
    parameters: ParametersEntry | None = None
    retired: bool = False
    doubt: Text = ""
    credit: Text = ""
    lesson: Text = ""
    html: bool = False
    points: Annotated[FiniteFloat, Field(ge=0)] = 0
    exam_only: bool = Field(
        False, validation_alias=AliasChoices("exam_only", "exam-only", "exam only", "examOnly", "exams_only")
    )

    @model_validator(mode="before")
    @classmethod
    def _gather_parameters(cls, entry: Any) -> Any:
        """Move parameters that stand beside the other keys, as they do in a table, under `parameters`."""
        if not isinstance(entry, dict) or "parameters" in entry or not entry.keys() & ParametersEntry.model_fields:
            return entry
        loose = {name: entry[name] for name in ParametersEntry.model_fields if name in entry}
        given = None if all(value is None for value in loose.values()) else loose
        return {**{name: value for name, value in entry.items() if name not in loose}, "parameters": given}

    def build(self) -> Item:
        steps = tuple(step.build() for step in self.steps)
        parameters = self.parameters.build() if self.parameters else None
        own = {name: value for name, value in self if name not in (*QuestionEntry.model_fields, "html")}
        question = replace(self.question(), hints=_build_hints(self.hints), doubt=self.doubt)
        return Item(**{**own, "steps": steps, "parameters": parameters}).with_question(question)


class LinkEntry(StrictEntry):
    prerequisite: _Name
    concept: _Name

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, entry: Any) -> Any:
        is_pair = isinstance(entry, list) and len(entry) == 2
        return {"prerequisite": entry[0], "concept": entry[1]} if is_pair else entry


def _links(value: Any) -> Any:
    """Turn a mapping from each concept to its prerequisites into a list of pairs."""
    if not isinstance(value, dict):
        return value
    needs = {concept: before if isinstance(before, list) else [before] for concept, before in value.items() if before}
    return [[before, concept] for concept, names in needs.items() for before in names]


class BankEntry(StrictEntry):
    format: int = FORMAT
    items: tuple[ItemEntry, ...] = ()
    prerequisites: Annotated[tuple[LinkEntry, ...], BeforeValidator(_links)] = ()


KEYS = {
    "": list(BankEntry.model_fields),
    "items": list(dict.fromkeys(("id", *ItemEntry.model_fields))),
    "answers": list(AnswerEntry.model_fields),
    "parts": list(QuestionEntry.model_fields),
    "steps": list(StepEntry.model_fields),
    "hints": list(StepEntry.model_fields),
    "parameters": list(ParametersEntry.model_fields),
    "thresholds": list(ThresholdEntry.model_fields),
    "prerequisites": list(LinkEntry.model_fields),
}
"""The keys that are allowed under each key."""
