"""The form that corrects the key of an item, or of one of its steps. It has the fields that a learner would fill in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from stepwell.client.convert.questions import question_message
from stepwell.course.grading.pieces import picked, picked_several, split_pieces
from stepwell.course.items import Interaction, Item, Step, accepted_answers
from stepwell.course.updates.new_keys import with_new_key
from stepwell.v1.course_pb2 import Question
from stepwell_gateway.console import forms
from stepwell_gateway.console.rendering.questions import choice_value
from stepwell_gateway.errors import HttpError


@dataclass(frozen=True)
class KeyForm:
    """`step` counts from 1, and 0 is the item's own question."""

    item: Item
    step: int

    @classmethod
    def of(cls, item: Item, step: int | None) -> "KeyForm":
        """Return the form for a step, by default the first that has a key."""
        steps = keyed_steps(item)
        if (step := min(steps, default=0) if step is None else step) not in steps:
            raise HttpError(404, "The item has no such question to correct.")
        return cls(item, step)

    @property
    def steps(self) -> list[int]:
        return keyed_steps(self.item)

    @property
    def question(self) -> Step:
        return self.item.steps[self.step - 1] if self.step else self.item.question

    @property
    def shown(self) -> Question:
        return question_message(self.item, "", self.question)

    def fields(self) -> dict[str, str]:
        """Return the values that give the present key."""
        question, key = self.question, accepted_answers(self.question.answer)[0]
        if parts := question.marking.parts:
            pieces = enumerate(zip(parts, split_pieces(key, len(parts)) or (), strict=False))
            return {k: v for n, (part, piece) in pieces for k, v in _fields(part, piece, f"part.{n}").items()}
        name = "pick" if question.marking.interaction is Interaction.MULTIPLE else "reply"
        return _fields(question, key, name)

    def corrected(self, fields: Mapping[str, str]) -> Item:
        """Return the item with the key that was sent. Raise InputError."""
        question = with_new_key(self.question, forms.reply_from_form(fields), keep_old="keep" in fields)
        if not self.step:
            return self.item.with_question(question)
        steps = self.item.steps
        return replace(self.item, steps=(*steps[: self.step - 1], question, *steps[self.step :]))


def keyed_steps(item: Item) -> list[int]:
    has_own = item.answer or (item.text and not item.steps)
    return list(range(0 if has_own else 1, len(item.steps) + 1))


def _fields(question: Step, key: str, name: str) -> dict[str, str]:
    choices, interaction = question.choices, question.marking.interaction
    if not choices:
        return {name: key}
    if interaction is Interaction.SINGLE:
        return {} if (place := picked(key, choices)) is None else {name: choice_value(choices, place)}
    places = picked_several(key, choices) or []
    if interaction is Interaction.MULTIPLE:
        return {f"{name}.{place}": choice_value(choices, place) for place in places}
    return {f"rank.{place}": f"{rank} {choice_value(choices, place)}" for rank, place in enumerate(places, 1)}
