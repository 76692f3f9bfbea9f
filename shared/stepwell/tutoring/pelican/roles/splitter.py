"""The splitter: turns a solution into steps that code can grade. It alone sees a key, and never a learner's words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from stepwell.course.content import GENERAL, Content
from stepwell.course.grading.choices import answer_text
from stepwell.course.grading.key_checks import find_key_error
from stepwell.course.grading.marking import mark
from stepwell.course.items import Interaction, Item, Step
from stepwell.course.rich_text import image_names
from stepwell.llm import LlmCaller, Prompt
from stepwell.llm.prompt import truncate
from stepwell.llm.reply_validation import check_prose
from stepwell.tutoring.diagnosis import ConceptTree
from stepwell.tutoring.fact_check import Facts, find_false_question
from stepwell.tutoring.leak_guard import gives_away
from stepwell.tutoring.pelican.gradable_keys import is_gradable
from stepwell.tutoring.pelican.prompt_data import NumberedOptions, choices_data, rng_for

ROLE = "splitter"
TRIES = 2
MAX_LENGTH = 5000
"""Characters of problem and solution. Part of a solution cannot be split, so a longer one is left whole."""
_MAX_HINT = 400
SHORTLIST_SIZE = 30
_NGRAM = re.compile(r"(?=([a-z]{4}|[^\W\d_a-z]{2}))")
"""Runs of letters, so that "fractions" meets "fraction", and Chinese needs no spaces."""


class Part(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    question: str = Field(min_length=4, max_length=400)
    answer: str = Field(min_length=1, max_length=200)
    hints: list[str] = Field(max_length=3)
    concepts: list[int] = Field(max_length=3)


class Breakdown(BaseModel):
    steps: list[Part] = Field(min_length=1, max_length=8)


class Split(NamedTuple):
    """An item's steps. With none, `untrue` says that a draft of them failed the fact check."""

    steps: tuple[Step, ...] = ()
    untrue: bool = False


def can_be_split(item: Item) -> bool:
    """Whether an LLM can see all of the item and its solution, and one short answer can end its steps."""
    has_solution = item.has_content and bool(item.solution.strip()) and len(item.text + item.solution) <= MAX_LENGTH
    return has_solution and item.marking.interaction is Interaction.SINGLE and not (item.doubt or image_names(item))


async def split_into_steps(content: Content, item: Item, caller: LlmCaller) -> tuple[Step, ...]:
    """Return steps that end on the item's own key and marking, or none. A hint that tells an answer is dropped."""
    return (await try_to_split(content, item, caller)).steps


async def try_to_split(content: Content, item: Item, caller: LlmCaller) -> Split:
    """Return the same steps, and whether there are none because of a falsehood."""
    if not can_be_split(item) or find_key_error(item.text, item.answer, item.choices):
        return Split()
    described = {name: {"name": truncate(name, 80)} for name in shortlist_concepts(content, item)}
    concepts = NumberedOptions(described, rng_for(item.text))
    data = {
        "problem": item.text,
        **choices_data(item.question),
        "solution": item.solution,
        "answer": answer_text(item.answer, item.choices),
        "concepts": concepts.data,
    }
    faults: list[str] = []
    untrue = False
    for _ in range(TRIES):
        steps = await _draft_steps(data | ({"fault_last_time": faults[0]} if faults else {}), concepts, caller)
        if not steps:
            break
        if falsehood := find_false_step(steps, item):
            untrue, faults = True, [f"This is wrong: {falsehood}"]
        elif not (faults := _faults(steps, item)):
            steps[-1] = replace(steps[-1], answer=item.answer, choices=item.choices, marking=item.marking)
            safe = (
                replace(step, hints=tuple(hint for hint in step.hints if not _leaks(str(hint), steps, place, item)))
                for place, step in enumerate(steps)
            )
            return Split(tuple(safe))
    return Split(untrue=untrue)


def find_false_step(steps: Sequence[Step], item: Item) -> str:
    """Return what code can prove false in the questions, keys or hints of an item's split steps, or ""."""
    for place, step in enumerate(steps):
        if found := find_false_question(step, Facts(item.text, item.solution, (step, item.question))):
            return f"Step {place + 1}. {found}"
    return ""


async def _draft_steps(data: dict[str, object], concepts: NumberedOptions[str], caller: LlmCaller) -> list[Step]:
    prompt = Prompt.of(Path(__file__).with_suffix(".txt"), data)

    def step(part: Part) -> Step:
        check_prose(prompt, part.question, *part.hints)
        hints = tuple(hint for hint in part.hints if 0 < len(hint) <= _MAX_HINT)
        names = tuple(dict.fromkeys(concepts[number] for number in part.concepts if concepts.data))
        return Step(part.question, part.answer, hints=hints, concepts=names)

    breakdown = await caller.ask(ROLE, prompt, Breakdown, lambda said: list(map(step, said.steps)), max_tokens=1200)
    return list(map(step, breakdown.steps)) if breakdown else []


def _faults(steps: list[Step], item: Item) -> list[str]:
    if mark(item.question, steps[-1].answer).score != 1:
        return ["The last step's answer is not the problem's."]
    faults = []
    for place, step in enumerate(steps):
        if step is not steps[-1] and not is_gradable(step):
            faults.append(f"A program cannot mark this answer, so make it shorter: {step.answer}")
        elif _leaks(step.text, steps, place, item):
            faults.append(f"This question gives an answer away: {step.text}")
        elif any(step.text == earlier.text for earlier in steps[:place]):
            faults.append(f"This is asked twice: {step.text}")
    return faults


def _leaks(text: str, steps: list[Step], place: int, item: Item) -> bool:
    """Return whether words shown at a step give away its answer, or a later one's."""
    seen = "\n".join([item.text, *(step.answer for step in steps[:place])])
    return any(gives_away(text, step, seen) for step in steps[place:])


def shortlist_concepts(content: Content, item: Item) -> list[str]:
    """Return concepts for its steps: the item's own, their prerequisites, then those named most like its words."""
    own = ConceptTree.of(content, item.concepts).concepts if item.concepts else ()
    words = _ngrams(f"{item.text} {item.solution}")
    shared = {concept: _ngrams(concept) & words for concept in content.concepts}
    names_with = Counter(piece for pieces in shared.values() for piece in pieces)
    alike = sorted(shared, key=lambda concept: -sum(1 / names_with[piece] for piece in sorted(shared[concept])))
    return [concept for concept in dict.fromkeys([*own, *alike]) if concept != GENERAL][:SHORTLIST_SIZE]


def _ngrams(text: str) -> set[str]:
    return set(_NGRAM.findall(text.casefold()))
