"""What a dialogue puts on the learner's record: marks, what counts as assisted, and what an early end costs."""

from collections.abc import Iterable, Set
from dataclasses import replace
from typing import NamedTuple

from stepwell.course.question_view import count_replies
from stepwell.tutoring.diagnosis import ConceptEvidence
from stepwell.tutoring.dialogue import DialogueMark, DialogueState, Move
from stepwell.tutoring.lesson import Lesson

# The turn that finishes has the worked solution.
_HELPING = {Move.HINT, Move.SCAFFOLD, Move.REVEAL, Move.FINISH}


class DialogueSummary(NamedTuple):
    """What a dialogue on `item` has done so far. `scaffold_items` are the bank's items that it asked as scaffolds."""

    item: str
    steps: int
    has_wrong_step: bool
    moves: Set[Move]
    scaffold_items: Set[str]


def mark_step(
    lesson: Lesson, state: DialogueState, reply: str, score: float
) -> tuple[DialogueState, tuple[DialogueMark, ...]]:
    """Return the state after an answer to the open step, and its mark.

    Only a first attempt shows what was known, and a right one only if it had no help. Help is taken to have taught
    something only once a right answer follows it. A partly right answer earns its share, and the step stays open.
    """
    effort, right = state.effort, score == 1
    # A final answer that may have been luck counts only once the steps before it bear it out.
    is_told = state.told_final and state.step + 1 == len(lesson.steps) and state.unaided < state.marked
    is_first, assisted = not effort.wrong, bool(effort.helps or effort.wrong or state.revealed or is_told)
    evidence = state.evidence
    if is_first and not (right and assisted):
        evidence += (ConceptEvidence(lesson.places(state.step), right, count_replies(lesson.steps[state.step])),)
    if right and effort.taught:
        evidence += (ConceptEvidence(effort.taught, None),)
    state = replace(
        state,
        evidence=evidence,
        effort=effort if right else replace(effort, wrong=(*effort.wrong, reply)),
        marked=state.marked + is_first,
        unaided=state.unaided + (right and not assisted),
        credit=state.credit + (0 if right or assisted else score),
    )
    mark = DialogueMark(lesson.item.id, state.step + 1 if len(lesson.steps) > 1 else 0, score, assisted, reply)
    return state, (mark,) if lesson.authored or not mark.step else ()


def mark_final_answer(
    lesson: Lesson, state: DialogueState, reply: str, *, had_free_tries: bool
) -> tuple[DialogueState, tuple[DialogueMark, ...]]:
    """Return the state at the last step, and that step's mark, after the problem's answer came at an earlier one.

    The problem scores as if each step that is left were answered at once: the open one earns nothing after help or a
    wrong answer, and none does after an answer was shown, or where answers could be tried without being marked.
    """
    effort, last = state.effort, len(lesson.steps) - 1
    is_told = bool(state.revealed or state.told_final or had_free_tries)
    assisted = is_told or bool(effort.helps or effort.wrong)
    left = [place for place in range(state.step, last + 1) if not lesson.steps[place].doubt]
    earned = 0 if is_told else sum(place > state.step or not assisted for place in left)
    evidence = () if assisted else (ConceptEvidence(lesson.places(last), True, count_replies(lesson.steps[last])),)
    state = replace(
        state,
        step=last,
        evidence=state.evidence + evidence,
        marked=state.marked + len(left) - bool(effort.wrong),
        unaided=state.unaided + earned,
    )
    return state, (DialogueMark(lesson.item.id, last + 1, 1.0, assisted, reply),) if lesson.authored else ()


def whole_item_marks(lesson: Lesson, state: DialogueState) -> tuple[DialogueMark, ...]:
    """Return the mark that ends a problem of several steps: the mean score of their unaided first attempts.

    Steps themselves do not move mastery. A share of one half counts as right, so an unsolved problem scores 0.
    """
    if not (state.finished and state.marked and len(lesson.steps) > 1):
        return ()
    if not state.solved:
        return (DialogueMark(lesson.item.id, 0, 0.0),) if state.marked > state.unaided else ()
    sound = sum(not step.doubt for step in lesson.steps)
    return (DialogueMark(lesson.item.id, 0, (state.unaided + state.credit) / sound),)


def unfinished_marks(dialogue: DialogueSummary) -> tuple[DialogueMark, ...]:
    """Return the mark for a problem of several steps that is left early: wrong if a step was, and otherwise none."""
    return (DialogueMark(dialogue.item, 0, 0.0),) if dialogue.steps > 1 and dialogue.has_wrong_step else ()


def helped_items(dialogues: Iterable[DialogueSummary]) -> set[str]:
    """Return the items on which these dialogues gave any help. To hear that an answer is wrong is help too."""
    items: set[str] = set()
    for dialogue in dialogues:
        if dialogue.has_wrong_step or dialogue.moves & _HELPING:
            items.add(dialogue.item)
        items |= dialogue.scaffold_items
    return items


def after_help(marks: Iterable[DialogueMark], helped: Set[str]) -> list[DialogueMark]:
    """Return the marks, with those on the items that other dialogues have `helped` with counted as assisted."""
    return [replace(mark, assisted=mark.assisted or mark.item in helped) for mark in marks]


def earns_mastery(mark: DialogueMark) -> bool:
    """Return whether a mark raises mastery: it has credit, is unassisted, and is for a whole item."""
    return bool(mark.score) and not (mark.assisted or mark.step)
