"""Assignments, scores and progress in words that a child can follow."""

import time
from collections.abc import Iterable, Sized
from typing import NamedTuple

from stepwell.course.grading.pieces import picked_several, split_pieces
from stepwell.course.wording import pluralize
from stepwell.measurement.learner_state.mastery import MASTERED, MIN_ANSWERS
from stepwell.v1 import assignments_pb2 as classroom
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1.assignments_pb2 import LearnerAssignment, Score
from stepwell.v1.course_pb2 import Interaction, Mastery, Question

_COUNTING = {
    classroom.COUNTING_FIRST: "Your first attempt counts.",
    classroom.COUNTING_LAST: "Your last attempt counts.",
    classroom.COUNTING_MEAN: "The average of your attempts counts.",
}
_ENDINGS = {
    cat.STOP_REASON_TIME_LIMIT: "Time is up",
    cat.STOP_REASON_ENDED: "The test was ended early",
    cat.STOP_REASON_EXPIRED: "The test was left for too long",
}
_SKIPS = {
    cat.UNANSWERED_UNSCORED: "A question that you skip does not count.",
    cat.UNANSWERED_REPLACED: "If you skip a question, you get another.",
}


class Level(NamedTuple):
    """How far a learner is with a concept: from 0 to 3 `steps`."""

    steps: int
    words: str


def level(mastery: Mastery, threshold: float = MASTERED) -> Level:
    if not mastery.answers:
        return Level(0, "Not started")
    if mastery.answers < MIN_ANSWERS:
        return Level(1, "Just started")
    if mastery.value >= threshold:
        return Level(3, "Time to review" if mastery.due else "Mastered")
    return Level(2, "Getting there") if mastery.value >= threshold / 2 else Level(1, "Needs practice")


def by_heading(assignments: Iterable[LearnerAssignment]) -> dict[str, list[LearnerAssignment]]:
    """Sort assignments under headings. One that has a finished attempt is done, even if more are allowed."""
    groups: dict[str, list[LearnerAssignment]] = {"To do": [], "Coming up": [], "Done": [], "Missed": []}
    for one in assignments:
        if one.state == classroom.ASSIGNMENT_STATE_UPCOMING:
            heading = "Coming up"
        elif one.attempts:
            heading = "To do" if one.state == classroom.ASSIGNMENT_STATE_IN_PROGRESS else "Done"
        else:
            heading = "To do" if one.state == classroom.ASSIGNMENT_STATE_OPEN else "Missed"
        groups[heading].append(one)
    return groups


def labels(assignment: LearnerAssignment) -> list[tuple[str, str]]:
    """Return the short notes for an assignment in a list, each after its tone."""
    is_open = assignment.state == classroom.ASSIGNMENT_STATE_OPEN
    is_started = assignment.state == classroom.ASSIGNMENT_STATE_IN_PROGRESS
    found = {
        ("info", "Started"): is_started,
        ("warning", "Overdue"): _is_overdue(assignment) and (is_started or (is_open and not assignment.attempts)),
        ("warning", "Late"): assignment.grade.late and not is_started,
        ("", "Handed in"): assignment.scores_hidden and assignment.attempts and not is_started,
        ("", "You can try again"): is_open and assignment.attempts,
        ("info", assignment.grade.score.band): assignment.grade.score.band and not is_started,
    }
    return [label for label, holds in found.items() if holds]


def _is_overdue(assignment: LearnerAssignment) -> bool:
    return assignment.HasField("due") and assignment.due.seconds < time.time()


def shows_grade(assignment: LearnerAssignment, held_back: Sized) -> bool:
    """Return whether to show the grade. That of open practice would give away the tests that are `held_back`."""
    is_moving = (
        assignment.kind == classroom.ASSIGNMENT_KIND_PRACTICE
        and assignment.state == classroom.ASSIGNMENT_STATE_IN_PROGRESS
    )
    return assignment.grade.HasField("score") and not (is_moving and held_back)


def duration(seconds: int) -> str:
    """Return words such as "1 hour and 30 minutes", or "" for 0."""
    amounts = {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
    return " and ".join(pluralize(amount, unit) for unit, amount in amounts.items() if amount)


def rules(assignment: LearnerAssignment) -> list[str]:
    """Return the sentences on how the work goes, what is shown afterwards, and which attempt counts."""
    if assignment.kind == classroom.ASSIGNMENT_KIND_TEST:
        how = [
            f"You get about {pluralize(assignment.questions, 'question')}, picked to suit you. Some will feel hard.",
            "You cannot go back to a question. If you stop early, the rest count as wrong.",
            *_review(assignment),
        ]
    elif assignment.kind == classroom.ASSIGNMENT_KIND_PRACTICE:
        how = [
            "Answer questions until you have mastered each goal. You see at once if you were right.",
            "You can take a break, and go on later.",
        ]
    else:
        how = [
            f"The tutor takes you through {pluralize(assignment.problems, 'problem')}, a step at a time.",
            "You can ask for hints. A problem counts as solved unless the tutor shows you an answer, now or before.",
            "You can take a break, and go on later.",
        ]
    return [*how, _attempts(assignment)]


def _attempts(assignment: LearnerAssignment) -> str:
    counting = _COUNTING.get(assignment.counting, "Your best attempt counts.")
    if not assignment.HasField("attempts_left"):
        return f"You can try as often as you like. {counting}"
    allowed = assignment.attempts_left + len(assignment.attempts)
    return "You get one attempt." if allowed == 1 else f"You get {allowed} attempts. {counting}"


def _review(assignment: LearnerAssignment) -> list[str]:
    review, times = assignment.review, {classroom.REVIEW_TIME_AT_ONCE: "When you finish"}
    if assignment.HasField("closes"):
        times[classroom.REVIEW_TIME_AFTER_CLOSE] = "After the test closes"
    parts = {"your score": review.score, "what you got right": review.marks, "the right answers": review.keys}
    shown = {words: [what for what, when in parts.items() if when == one] for one, words in times.items()}
    return [f"{words}, you see {_listed(what)}." for words, what in shown.items() if what]


def _listed(things: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(things[:-1]), things[-1]]))


def warnings(assignment: LearnerAssignment) -> list[str]:
    """Return what a learner must know just before they start or resume."""
    is_started, limit = assignment.state == classroom.ASSIGNMENT_STATE_IN_PROGRESS, assignment.time_limit_seconds
    left = int(assignment.closes.seconds - time.time()) if assignment.HasField("closes") else limit
    said = []
    if limit and is_started:
        said.append("Your clock is running.")
    elif limit:
        cut = f"This closes soon, so you have only {duration(max(left // 60 * 60 or left, 1))}."
        allowed = cut if left < limit else f"You have {duration(limit)}."
        said.append(f"{allowed} The clock starts when you press the button, and it keeps running if you leave.")
    if _is_overdue(assignment):
        said.append("This is past its due date, so it will be marked as late.")
    return said


def when_shown(what: str, when: classroom.ReviewTime.ValueType, assignment: LearnerAssignment) -> str:
    """Return a sentence on a part of a result that is not shown now."""
    if when == classroom.REVIEW_TIME_NEVER:
        return f"Your teacher has chosen not to show {what} here."
    if when == classroom.REVIEW_TIME_AT_ONCE:
        return f"Stepwell cannot show {what} just now."
    if assignment.HasField("closes"):
        return f"You will see {what} here once the test has closed for everybody."
    return f"Your teacher may show {what} here later."


def skipping(settings: cat.TestSettings) -> str:
    return f"{_SKIPS.get(settings.skips, 'A question that you skip counts as wrong.')} You cannot come back to it."


def ending(reason: cat.StopReason.ValueType) -> str:
    return _ENDINGS.get(reason, "You have finished the test")


def practice_ending(path: paths.Path, score: Score | None) -> str:
    """Return the heading of practice that is over. An assignment has a `score`, and a review has none."""
    if path.end == paths.PATH_END_GOALS_MASTERED or (score and score.percent == 100):
        return "Well done!" if path.done else "You have mastered this already"
    return "No more questions for now" if path.end == paths.PATH_END_BANK_EXHAUSTED else "Finished"


def describe_reply(question: Question, reply: str) -> str:
    """Return a reply that has several pieces in the words that `describe_answer` has for the right one."""
    if len(question.parts) > 1 and (pieces := split_pieces(reply, len(question.parts))):
        is_matching = question.interaction == Interaction.INTERACTION_MATCHING
        names = (part.text if is_matching else f"gap {n}" for n, part in enumerate(question.parts, 1))
        return "; ".join(f"{name}: {piece or 'no answer'}" for name, piece in zip(names, pieces, strict=True))
    between = {Interaction.INTERACTION_MULTIPLE: "; ", Interaction.INTERACTION_ORDERING: ", then "}
    if question.interaction in between and (places := picked_several(reply, list(question.choices))):
        return between[question.interaction].join(question.choices[place] for place in places)
    return reply


def percent(score: Score) -> str:
    return f"{round(score.percent, 1):g}%"


def score_range(score: Score) -> str:
    """Return sentences on how exact a score is, or "" if nothing in it is estimated."""
    low, high = round(max(score.percent - score.margin, 0)), round(min(score.percent + score.margin, 100))
    if low == high:
        return ""
    bands = f" That is from {score.low_band} to {score.high_band}." if score.low_band != score.high_band else ""
    return (
        f"Give or take {pluralize(max(round(score.margin), 1), 'point')}. If you answered every question that this "
        f"test can ask, you would most likely get between {low}% and {high}%.{bands}"
    )
