"""Classifies a learner's reply by code. Only this decides a grade."""

from dataclasses import dataclass

from stepwell.course.grading.grader import MAX_GRADED_LENGTH, Verdict
from stepwell.course.grading.marking import Mark, mark
from stepwell.course.grading.replies import asks_for_help, is_question, normalize_text
from stepwell.course.items import Step
from stepwell.tutoring.dialogue import Move, ReplyType, Strategy, Turn
from stepwell.tutoring.remarks import is_remark


@dataclass(frozen=True, slots=True)
class ClassifiedReply:
    """A reply's type and mark. One that is partly right has its `score`, and is wrong. `feedback` is the author's."""

    reply_type: ReplyType
    verdict: Verdict | None
    score: float = 0.0
    feedback: tuple[str, ...] = ()

    def turn(
        self, move: Move, text: str, choices: tuple[str, ...] = (), strategy: Strategy | None = None, purpose: str = ""
    ) -> Turn:
        """Return a turn that responds to this reply."""
        return Turn(move, text, choices, self.reply_type, self.verdict, strategy, purpose, score=self.score)


def classify_reply(step: Step, reply: str, asked: str) -> ClassifiedReply:
    """Return a reply's type, and its verdict unless it asks for help. `asked` is the question's text."""
    # Grading comes first, since "help" may be the answer or one of the choices.
    marked = mark(step, reply, asked) if step.answer else Mark(None)
    if marked.score is not None and _is_beside_the_point(step, reply, asked):
        marked = Mark(None)
    if marked.score is not None:
        return ClassifiedReply(ReplyType(marked.verdict.value), marked.verdict, marked.score, marked.feedback)
    words = normalize_text(reply[:MAX_GRADED_LENGTH])
    if asks_for_help(words):
        return ClassifiedReply(ReplyType.STUCK, None)
    if is_question(words):
        return ClassifiedReply(ReplyType.CONFUSED, None)
    return ClassifiedReply(ReplyType.OTHER, marked.verdict)


def _is_beside_the_point(step: Step, reply: str, asked: str) -> bool:
    """Return whether the reply is a remark. One in the words of a key or a choice is an answer, whatever they are."""
    answers = (step.answer, *step.choices, *(answer.text for answer in step.marking.answers))
    return not step.marking.parts and is_remark(reply, "\n".join((asked, *answers))) and reply.strip() not in answers
