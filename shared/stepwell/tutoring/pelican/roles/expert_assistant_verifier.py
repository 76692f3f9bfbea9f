"""The expert-assistant-verifier pipeline, which writes diagnostic questions.

The expert writes one, the assistant answers it without the key, and the verifier, which is code, compares the two.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from stepwell.course.grading.choices import answer_text
from stepwell.course.grading.grader import Verdict, grade
from stepwell.course.grading.marking import mark
from stepwell.course.grading.replies import comparison_form, normalize_text
from stepwell.course.items import Step
from stepwell.llm import LlmCaller, Prompt
from stepwell.llm.prompt import truncate
from stepwell.llm.reply_validation import check_prose
from stepwell.tutoring.fact_check import find_false_question
from stepwell.tutoring.leak_guard import gives_away, states_answer
from stepwell.tutoring.leak_guard.keys import right_answers
from stepwell.tutoring.lesson import Lesson
from stepwell.tutoring.pelican.gradable_keys import is_gradable
from stepwell.tutoring.pelican.prompt_data import MAX_PROBLEM, choices_data, rng_for, shuffled

EXPERT, ASSISTANT = "expert", "assistant"
_USED, _USED_TEXT = 8, 200


class Probe(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    question: str = Field(min_length=5, max_length=500)
    choices: list[str] = Field(max_length=5)
    answer: str = Field(min_length=1, max_length=120)


class Review(BaseModel):
    working: str = Field(max_length=800)
    answer: str = Field(max_length=200)
    tests_concept: bool
    harder_than_problem: bool


@dataclass(frozen=True)
class QuestionPipeline:
    """The LLM `Examiner`. Without `verify`, the expert's key is taken on trust: the paper's No-Pipeline.

    If no try passes, it returns one that failed the fact check, if any did, for `DiagnosisStage` to drop and report.
    """

    verify: bool = True
    tries: int = 3

    async def question(self, lesson: Lesson, concept: str, used: tuple[str, ...], caller: LlmCaller) -> Step | None:
        rejected: list[dict[str, str]] = []
        untrue = None
        for _ in range(self.tries):
            if (step := await draft_question(lesson, concept, used, rejected, caller)) is None:
                break
            fault = question_flaw(step, lesson, used)
            if self.verify and not fault and (falsehood := find_false_question(step)):
                untrue, fault = step, f"It is false. {falsehood}"
            if self.verify and not fault:
                if (review := await review_question(step, lesson, concept, caller)) is None:
                    break
                fault = verifier_objection(step, review)
            if not fault:
                return step
            rejected.append({"question": step.text, "answer": step.answer, "fault": fault})
        return untrue


async def draft_question(
    lesson: Lesson, concept: str, used: tuple[str, ...], rejected: list[dict[str, str]], caller: LlmCaller
) -> Step | None:
    asked = [truncate(text, _USED_TEXT) for text in used[-_USED:]]
    data = {**_topic(lesson, concept), "already_asked": asked, "rejected": rejected}
    prompt = Prompt.of(Path(__file__).with_name("expert.txt"), data)
    probe = await caller.ask(EXPERT, prompt, Probe, lambda said: check_prose(prompt, said.question), max_tokens=400)
    if probe is None:
        return None
    step = Step(probe.question, answer_text(probe.answer, probe.choices), tuple(probe.choices), concepts=(concept,))
    # Models tend to put the right choice first.
    return replace(step, choices=tuple(shuffled(step.choices, rng_for(step.text))))


def question_flaw(step: Step, lesson: Lesson, used: tuple[str, ...]) -> str:
    """Return what code can see to be wrong with a question, or ""."""
    last, taken = lesson.steps[-1], (*used, lesson.item.text, *(one.text for one in lesson.steps))
    if not is_gradable(step):
        return "A program cannot mark it. Give a short answer, or different choices of which the answer is one."
    if comparison_form(normalize_text(step.text)) in {comparison_form(normalize_text(text)) for text in taken}:
        return "It has been asked already, or is part of the problem."
    has_same_answer = not step.choices and any(grade(key, step.answer) is Verdict.RIGHT for key in right_answers(last))
    shown, seen = "\n".join((step.text, *step.choices)), lesson.shown_text(0)
    if has_same_answer or gives_away(shown, last, seen) or any(states_answer(shown, one, seen) for one in lesson.steps):
        return "It is too near the problem. Use other numbers."
    return ""


async def review_question(step: Step, lesson: Lesson, concept: str, caller: LlmCaller) -> Review | None:
    data = {"question": step.text, **choices_data(step), **_topic(lesson, concept)}
    return await caller.ask(ASSISTANT, Prompt.of(Path(__file__).with_name("assistant.txt"), data), Review, None, 500)


def verifier_objection(step: Step, review: Review) -> str:
    """Return why the assistant's review rejects the question, or ""."""
    if mark(step, review.answer).score != 1:
        return f"A colleague answered it differently: {review.answer}"
    if not review.tests_concept:
        return "It does not test the concept."
    return "It is harder than the problem." if review.harder_than_problem else ""


def _topic(lesson: Lesson, concept: str) -> dict[str, str]:
    return {"concept": truncate(concept, 120), "problem": truncate(lesson.task_text(0), MAX_PROBLEM)}
