"""The student of slow thinking: an LLM plays the learner for a round, and code grades what it answers."""

from pathlib import Path

from pydantic import BaseModel, Field

from stepwell.llm import LlmCaller, Prompt
from stepwell.tutoring.dialogue import ReplyType
from stepwell.tutoring.guidance.help import Help
from stepwell.tutoring.pelican.prompt_data import TeachingPlan, TutorPromptData
from stepwell.tutoring.pelican.roles import teacher
from stepwell.tutoring.pelican.slow_thinking import TeachingNode
from stepwell.tutoring.reply_types import classify_reply

ROLE = "student"


class Guess(BaseModel):
    thought: str = Field(max_length=400)
    answer: str = Field(max_length=200)


async def simulate_reply(
    prompt_data: TutorPromptData, plan: TeachingPlan, given: Help, caller: LlmCaller
) -> TeachingNode[TutorPromptData]:
    """Play one round. Help that tells the answer or is false would never be shown, so it is not played."""
    is_first_round = prompt_data.exchanges == prompt_data.context.state.effort.said
    if teacher.leaks(prompt_data, given) or (is_first_round and prompt_data.context.find_falsehood(given.text)):
        return TeachingNode()
    context, words = prompt_data.context, teacher.full_text(given)
    data = {
        **prompt_data.task_data(),
        "you": prompt_data.learner_data(),
        "dialogue": prompt_data.dialogue_data(),
        "tutor_now": words,
    }
    guess = await caller.ask(ROLE, Prompt.of(Path(__file__).with_suffix(".txt"), data), Guess, max_tokens=200)
    if guess is None:
        return TeachingNode()
    reply = f"{guess.thought} {guess.answer}".strip()
    kind = ReplyType.STUCK
    if guess.answer.strip():
        kind = classify_reply(context.step, guess.answer, context.lesson.task_text(context.state.step)).reply_type
    return TeachingNode(prompt_data.after(plan, words, reply, kind), solved=kind is ReplyType.RIGHT)
