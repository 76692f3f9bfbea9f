"""Translates between stored dialogues and `stepwell.tutoring.marking`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from stepwell.runtime.sessions.answers import new_response
from stepwell.tutoring.dialogue import DialogueMark, Move
from stepwell.tutoring.marking import DialogueSummary, after_help, helped_items, unfinished_marks
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.response_pb2 import Response


def helped_with(dialogues: Iterable[tutor.Dialogue]) -> set[str]:
    """Return the ids of the items on which these dialogues gave any help."""
    return helped_items(map(_summary, dialogues))


def responses_of(dialogue: tutor.Dialogue, marks: Sequence[DialogueMark], helped: set[str]) -> list[Response]:
    """Return a response for each mark. `helped` are the items with which other dialogues have helped."""
    responses = []
    for mark in after_help(marks, helped | {dialogue.problem.item} if dialogue.helped_before else helped):
        response = new_response(dialogue, dialogue.version, mark.item, mark.score)
        response.step, response.reply, response.assisted = mark.step, mark.reply, mark.assisted
        responses.append(response)
    return responses


def end_early(dialogue: tutor.Dialogue, end: tutor.DialogueEnd.ValueType) -> list[Response]:
    """End an unfinished dialogue, and return the responses that this puts on the learner's record."""
    dialogue.end, dialogue.memory = end, b""
    dialogue.finished.GetCurrentTime()
    return responses_of(dialogue, unfinished_marks(_summary(dialogue)), set())


def _summary(dialogue: tutor.Dialogue) -> DialogueSummary:
    turns = dialogue.turns
    verdicts = (turn.verdict for asking, turn in pairwise(turns) if asking.stage == tutor.STAGE_STEP)
    moves = {Move(turn.move) for turn in turns if turn.move}
    scaffolds = {turn.question.item for turn in turns if turn.stage == tutor.STAGE_SCAFFOLD} - {""}
    return DialogueSummary(dialogue.problem.item, dialogue.steps, tutor.VERDICT_WRONG in verdicts, moves, scaffolds)
