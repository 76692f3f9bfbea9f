"""Everything that the tutor says without an LLM."""

from stepwell.course.content import GENERAL, concept_label
from stepwell.course.grading.answer_wording import describe_answer
from stepwell.course.grading.choices import LABELS
from stepwell.course.grading.grader import Verdict
from stepwell.course.grading.marking import expected_reply
from stepwell.course.items import Interaction, Step
from stepwell.tutoring.dialogue import ReplyType
from stepwell.tutoring.lesson import Lesson
from stepwell.tutoring.reply_types import ClassifiedReply

CHECK_AGAIN = "That may be just a slip. Go through your working once more."
SMALLER = "Let's take a smaller piece first."
EASIER_NUMBERS = "Hint: Imagine the same question with small, round numbers. What would you do? Now do that with these."
BLANK = "[?]"
PART_DONE = "Yes, that part is right."
MOVING_ON = "Let's leave that piece there."
TRIED_ALREADY = "You have tried that one already."
IN_DOUBT = "Thanks. I don't trust my own answer to this one, so I can't say if yours is right, and I won't mark it."
FINAL_ANSWER = "That's right: it is the answer to the whole problem, so we can skip the remaining steps."
FINAL_ANSWER_TOO_SOON = (
    "That is the right answer to the whole problem. This step asks for something else, so show me how you get there."
)
_PARTLY = "That is partly right."
_PRAISE = ("That's right.", "Yes, exactly.", "Correct.")
_NOT_YET = ("Not quite.", "That's not it yet.", "Still not quite.")


def quoted(concept: str) -> str:
    return f'"{concept_label(concept)}"'


def diagnostic_question(step: Step, asked: int, most: int) -> str:
    if asked:
        return f"Question {asked + 1}: {step.text}"
    count = "one quick question" if most == 1 else f"up to {most} quick questions"
    offer = '"I don\'t know" is fine, and "skip" goes straight to your problem.'
    return paragraphs(f"First, {count} to see where to start. {offer}", f"Question 1: {step.text}")


def acknowledgement(kind: ReplyType, score: float = 0) -> str:
    if 0 < score < 1:
        return _PARTLY
    return {ReplyType.RIGHT: "Right.", ReplyType.WRONG: "Not quite, and that helps me."}.get(kind, "No problem.")


def not_a_diagnostic_answer(step: Step, kind: ReplyType) -> str:
    trouble = "I'll help once we start on the problem." if kind is ReplyType.CONFUSED else "I couldn't read that."
    return f'{trouble} Reply with {_expected_reply(step)}, or with "I don\'t know".'


def findings(gaps: list[str]) -> str:
    if not (gaps := [gap for gap in gaps if gap != GENERAL]):
        return "Now for your problem."
    return f"We'll take extra care with {' and '.join(map(quoted, gaps[:2]))}. Now for your problem."


def opening(lesson: Lesson) -> str:
    offer = 'Type "hint" whenever you want help.'
    if len(lesson.steps) == 1:
        return paragraphs(offer, lesson.task_text(0))
    return paragraphs(lesson.item.text, f"Let's take it step by step. {offer}", step_question(lesson, 0))


def step_question(lesson: Lesson, place: int) -> str:
    text = lesson.steps[place].text
    lead = "Now back to the problem itself" if text == lesson.item.text else f"Step {place + 1} of {len(lesson.steps)}"
    return f"{lead}: {text}"


def back_to_step(step: Step) -> str:
    return paragraphs('Back to your question. Type "hint" if you want more help.', step.text)


def praise(step: int, *, struggled: bool) -> str:
    return "That's it. Well done for keeping at it." if struggled else _PRAISE[step % len(_PRAISE)]


def not_yet(wrong: int, score: float) -> str:
    return _PARTLY if score else _NOT_YET[min(wrong, len(_NOT_YET)) - 1]


def short_feedback(verdict: Verdict | None, score: float) -> str:
    return {Verdict.RIGHT: _PRAISE[0], Verdict.WRONG: not_yet(1, score)}.get(verdict or Verdict.UNREADABLE, "")


def with_feedback(words: str, classified: ClassifiedReply) -> str:
    """Return the tutor's words on a reply, and then the author's."""
    return paragraphs(words, *classified.feedback)


def reassurance(kind: ReplyType) -> str:
    return "I can't answer questions, but asking doesn't count as a try." if kind is ReplyType.CONFUSED else ""


def hint(text: str) -> str:
    return f"Hint: {text}"


def detour(concept: str, first_hint: str, *, is_assumed: bool) -> str:
    link = f"It may help to go over {concept}" if is_assumed else f"This builds on {concept}"
    return paragraphs(f"{link}, so let's look again at an earlier question.", hint(first_hint))


def part_answer(step: Step) -> str:
    return f"For that piece, the answer is {_answer(step)}"


def worked_part(step: Step) -> str:
    return paragraphs(f"Here is one piece of it: {step.text}", part_answer(step))


def recap_hint(done: list[Step]) -> str:
    if not done:
        return hint("Read the problem once more. What exactly is asked here, and which of its facts bear on that?")
    found = "\n".join(f"- {step.text} {_answer(step)}" for step in done)
    return hint(f"Here is what you have so far. Can you use any of it, with the facts of the problem?\n{found}")


def fill_in_hint(line: str) -> str:
    return hint(f"Fill in the blank. {line}")


def no_more_hints(helps: int, attempts_left: int | None) -> str:
    state = "I have no more hints." if helps else "I have no hint for this one."
    if attempts_left is None:
        return f"{state} Give it your best try."
    tries = "the next try doesn't" if attempts_left <= 1 else f"the next {attempts_left} tries don't"
    return f"{state} Give it your best try. If {tries} work out, I'll show you the answer."


def clarification(step: Step) -> str:
    advice = f'Reply with {_expected_reply(step)}, or type "hint".'
    return f"I couldn't read that as an answer, so it doesn't count. {advice}"


def reveal(step: Step, score: float) -> str:
    verdict = "That is partly right, and" if score else "Not quite, but"
    return f"{verdict} you have given it a fair try. The answer is {_answer(step)}"


def closing(lesson: Lesson, feedback: str, *, solved: bool) -> str:
    ending = "You have finished the problem." if solved else "Try a similar problem next, while this one is fresh."
    is_sound = not any(step.doubt for step in lesson.steps)
    solution = lesson.item.solution if is_sound else ""
    return paragraphs(feedback, solution and f"Worked solution: {solution}", ending)


def farewell(feedback: str) -> str:
    return paragraphs(feedback, "Let's stop here for now. Thanks for staying with it: you can come back to this later.")


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())


def run_on(first: str, second: str) -> str:
    """Return the two as one paragraph, unless the first already ends in a paragraph of the author's."""
    return paragraphs(first, second) if "\n" in first else f"{first} {second}".strip()


def _answer(step: Step) -> str:
    answer = " ".join(describe_answer(step).split())
    return answer if answer.endswith((".", "!", "?")) else f"{answer}."


def _expected_reply(step: Step) -> str:
    if step.marking.interaction is not Interaction.SINGLE:
        return expected_reply(step)
    if len(step.choices) > 1:
        return f"one of the choices, by its letter (A to {LABELS[min(len(step.choices), len(LABELS)) - 1]}) or its text"
    return "just your answer"
