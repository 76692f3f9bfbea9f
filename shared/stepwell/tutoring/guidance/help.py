"""What a teacher is given when a learner needs help, and what it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from stepwell.course.grading.pieces import picked
from stepwell.course.items import Step
from stepwell.llm import LlmCaller
from stepwell.tutoring.diagnosis import KnowledgeState
from stepwell.tutoring.dialogue import DialogueState, ReplyType, SideQuestion, Strategy
from stepwell.tutoring.fact_check import Facts, find_falsehood
from stepwell.tutoring.guidance.help_facts import help_facts
from stepwell.tutoring.leak_guard import gives_away, states_answer
from stepwell.tutoring.leak_guard.elimination import leaves_only_the_answer, ruled_out
from stepwell.tutoring.lesson import Lesson

SPARE_ROUNDS = 5


@dataclass(frozen=True)
class HelpContext:
    """A dialogue when help is needed. `state` has taken in the `reply`, whose type is as far as code can tell it.

    `asked` is the model's own question, if the reply is to one.
    """

    lesson: Lesson
    state: DialogueState
    knowledge: KnowledgeState
    reply: str
    reply_type: ReplyType
    may_ask_side_question: bool = True
    asked: str = ""

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.state.step]

    @property
    def places(self) -> tuple[int, ...]:
        return self.lesson.places(self.state.step)

    @property
    def gaps(self) -> list[int]:
        """The concepts that the step rests on and the learner probably lacks, the most basic first."""
        needed, probabilities = self.lesson.tree.with_prerequisites(self.places), self.knowledge.probabilities
        return [place for place in sorted(needed) if probabilities[place] < 0.5]

    @property
    def is_short_of_rounds(self) -> bool:
        """Whether the rounds that are left would not bear a few attempts at this step, and two at each later one."""
        later = len(self.lesson.steps) - self.state.step - 1
        return self.lesson.max_rounds - self.state.rounds < SPARE_ROUNDS + min(2 * later, self.lesson.max_rounds // 2)

    def leaks_answer(self, text: str) -> bool:
        """Return whether an LLM's words tell the answer of this step or a later one.

        The learner's own replies are no givens: to repeat the right number out of their working is to confirm it.
        """
        seen = self.lesson.shown_text(self.state.step)
        if any(gives_away(text, step, seen) for step in self.lesson.steps[self.state.step :]):
            return True
        return bool(self.step.choices) and leaves_only_the_answer(text, self.step, self._choices_known_wrong())

    def find_falsehood(self, text: str) -> str:
        """Return what code can prove false in an LLM's words, or ""."""
        return find_falsehood(text, self._facts)

    @cached_property
    def _facts(self) -> Facts:
        return help_facts(self.lesson, self.state, self.reply, self.reply_type, self.asked)

    def _choices_known_wrong(self) -> set[int]:
        """Return the places of the choices that the learner has tried, or that earlier help ruled out."""
        effort, step = self.state.effort, self.step
        tried = {place for reply in effort.wrong if (place := picked(reply, step.choices)) is not None}
        return tried.union(*(ruled_out(words.replace(step.text, ""), step) for words, _ in effort.said))

    def may_show(self, text: str, reply: str = "") -> bool:
        """Return whether an author's words are safe. Give the `reply` to the step if they are feedback on it."""
        seen = self.lesson.shown_text(self.state.step)
        return not (gives_away(text, self.step, seen, reply) or self.tells_later_answer(text))

    def tells_later_answer(self, text: str) -> bool:
        """Return whether an author's words state a later step's answer. They may well name it by chance."""
        seen, later = self.lesson.shown_text(self.state.step), self.lesson.steps[self.state.step + 1 :]
        return any(states_answer(text, step, seen) for step in later)


@dataclass(frozen=True)
class Help:
    """One strategy with one purpose. `place` is the concept of the tree that it teaches, if any.

    A `side_question` is asked in place of the step. `aids` is how many of the step's authored ones have now been gone
    through. `reply_type` is a teacher's own reading of the reply, which changes no grade.
    """

    strategy: Strategy
    purpose: str
    text: str
    place: int | None = None
    side_question: SideQuestion | None = None
    aids: int | None = None
    slow: bool = False
    reply_type: ReplyType | None = None


class Teacher(Protocol):
    async def help(self, context: HelpContext, authored: Help | None, caller: LlmCaller) -> Help | None:
        """Return help in an LLM's words, or None to give the `authored`. The caller checks that it is safe."""
