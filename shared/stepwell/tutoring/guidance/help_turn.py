"""One turn of help: an LLM teacher's if it passes the checks, or else the authored."""

from dataclasses import dataclass, replace

from stepwell.course.grading.grader import Verdict
from stepwell.course.question_view import shown_texts, shows_picture
from stepwell.llm import LlmCaller
from stepwell.tutoring import phrases
from stepwell.tutoring.dialogue import DialogueState, Move, ReplyType, SideQuestion, Strategy, Turn
from stepwell.tutoring.fact_check.check import MAX_LENGTH, find_false_question
from stepwell.tutoring.guidance.authored_help import authored_help
from stepwell.tutoring.guidance.help import Help, HelpContext, Teacher
from stepwell.tutoring.guidance.reveal_rule import attempts_left
from stepwell.tutoring.reply_types import ClassifiedReply


@dataclass(frozen=True)
class HelpGiver:
    teacher: Teacher | None
    caller: LlmCaller | None

    async def give(
        self, context: HelpContext, classified: ClassifiedReply, feedback: str
    ) -> tuple[DialogueState, Turn]:
        is_unreadable = classified.verdict is Verdict.UNREADABLE
        authored = None if is_unreadable else authored_help(context)
        teacher, caller = None if shows_picture(context.lesson.item, context.step) else self.teacher, self.caller
        written = await teacher.help(context, authored, caller) if teacher and caller and caller.enabled else None
        untrue = written is not None and _is_untrue(context, written, authored)
        leaked = written is not None and len(written.text) <= MAX_LENGTH and _leaks(context, written)
        if written and not (leaked or untrue):
            given = _restrict(context, written, authored)
            verdict = phrases.with_feedback(phrases.short_feedback(classified.verdict, classified.score), classified)
            asked = given.side_question.step if given.side_question else None
            own = (given.text, asked.text) if asked and not asked.answer else (given.text,)
            return _apply_help(context, given, replace(classified.turn(Move.HINT, verdict), by_model=True, written=own))
        feedback = phrases.with_feedback(feedback, classified)
        if authored:
            turn = classified.turn(Move.HINT, feedback)
            return _apply_help(context, authored, replace(turn, leaked=leaked, untrue=untrue))
        step, helps = context.step, context.state.effort.helps
        advice = phrases.clarification(step) if is_unreadable else phrases.no_more_hints(helps, attempts_left(context))
        text = phrases.paragraphs(phrases.run_on(feedback, advice), step.text)
        move = Move.ASK if classified.verdict is Verdict.WRONG else Move.CLARIFY
        turn = classified.turn(move, text, step.choices, Strategy.OTHER, "Get an attempt.")
        return context.state, replace(turn, leaked=leaked, untrue=untrue)


def _is_untrue(context: HelpContext, written: Help, authored: Help | None) -> bool:
    """Return whether the help, or a question of the teacher's own, fails the fact check."""
    asked = written.side_question
    if asked is None or (authored and asked == authored.side_question):
        return bool(context.find_falsehood(written.text))
    has_false_key = bool(asked.step.answer and find_false_question(asked.step))
    return has_false_key or bool(context.find_falsehood(f"{written.text}\n{asked.step.text}"))


def _leaks(context: HelpContext, written: Help) -> bool:
    asked = shown_texts(written.side_question.step) if written.side_question else []
    return context.leaks_answer("\n".join((written.text, *asked)))


def _restrict(context: HelpContext, written: Help, authored: Help | None) -> Help:
    """Limit a teacher to wording. It cannot call a reply right, credit another concept, or pass for the bank."""
    side_question = written.side_question if context.may_ask_side_question else None
    if side_question and not (authored and side_question == authored.side_question):
        side_question = SideQuestion(replace(side_question.step, hints=()), -1)
    is_open_to_reading = context.reply_type is not ReplyType.WRONG and written.reply_type is not ReplyType.RIGHT
    return replace(
        written,
        purpose="Help with the step." if context.leaks_answer(written.purpose) else written.purpose,
        place=written.place if written.place in context.lesson.tree.with_prerequisites(context.places) else None,
        side_question=side_question,
        aids=authored.aids if authored else None,
        reply_type=written.reply_type if is_open_to_reading else None,
    )


def _apply_help(context: HelpContext, given: Help, turn: Turn) -> tuple[DialogueState, Turn]:
    state, side_question, place = context.state, given.side_question, given.place
    effort = replace(
        state.effort,
        aids=state.effort.aids if given.aids is None else given.aids,
        helps=state.effort.helps + 1,
        taught=state.effort.taught if place is None else tuple(sorted({*state.effort.taught, place})),
        strategy=given.strategy,
        purpose=given.purpose,
    )
    revisited = side_question.place if side_question and side_question.item else None
    missed = tuple(one for one in state.missed if one.place != revisited)
    question = side_question.step if side_question else context.step
    return replace(state, effort=effort, question=side_question, missed=missed), replace(
        turn,
        move=Move.SCAFFOLD if side_question else Move.HINT,
        text=phrases.paragraphs(turn.text, given.text, question.text),
        choices=question.choices,
        reply_type=given.reply_type or turn.reply_type,
        strategy=given.strategy,
        purpose=given.purpose,
        concept="" if place is None else context.lesson.tree.concepts[place],
        slow=given.slow,
    )
