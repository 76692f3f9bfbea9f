"""What a learner is told of a test, a path or a dialogue, in the terminal and in the console."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import NormalDist

from stepwell.course.content import GENERAL
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.response_pb2 import Outcome

INTERACTIVE_TIMEOUT = 120
"""The deadline in seconds for a call that a person waits for. A language model's own deadline comes first."""

TEST_ENDS = {
    cat.STOP_REASON_LENGTH: "length reached",
    cat.STOP_REASON_PRECISION: "precision reached",
    cat.STOP_REASON_DECISION: "pass or fail is clear",
    cat.STOP_REASON_BANK_EXHAUSTED: "bank exhausted",
    cat.STOP_REASON_TIME_LIMIT: "time ran out",
    cat.STOP_REASON_ENDED: "ended early",
    cat.STOP_REASON_EXPIRED: "left idle for too long",
}
DECISIONS = {cat.DECISION_PASS: "pass", cat.DECISION_FAIL: "fail", cat.DECISION_UNSURE: "unsure"}
RESCORING_CAUSES = {
    cat.RESCORING_CAUSE_KEY: "key corrected",
    cat.RESCORING_CAUSE_VOIDED: "voided",
    cat.RESCORING_CAUSE_RESTORED: "restored",
    cat.RESCORING_CAUSE_REGRADED: "regraded",
}
PATH_ENDS = {
    paths.PATH_END_GOALS_MASTERED: "goals mastered",
    paths.PATH_END_BANK_EXHAUSTED: "bank exhausted",
    paths.PATH_END_ENDED: "ended early",
}
DIALOGUE_ENDS = {
    tutor.DIALOGUE_END_SOLVED: "solved",
    tutor.DIALOGUE_END_UNSOLVED: "not solved",
    tutor.DIALOGUE_END_EXPIRED: "left idle for too long",
    tutor.DIALOGUE_END_ENDED: "ended early",
}
UNANSWERED = {
    Outcome.OUTCOME_SKIPPED: "Skipped",
    Outcome.OUTCOME_TIMED_OUT: "Timed out",
    Outcome.OUTCOME_TIMED_OUT_WRONG: "Timed out, counted as wrong",
    Outcome.OUTCOME_CONNECTION_LOST: "Connection lost",
}
RESUMED = "This test was open already, so it goes on from where it was left."
TIMED = "The clock runs on if you leave, and what is unanswered at the end counts as wrong."
LATE = "The last answer came after the time had run out, and was not taken."
WITHHELD = (
    "Some questions may be on trial, and those are not scored. So that none can be told apart, the marks, the reasons "
    "and the estimate come at the end."
)
_SECURE = 0.7


def is_secret(test: cat.Test) -> bool:
    """Return whether the learner may be shown only the question, as anything more could reveal a trial item."""
    return test.hides_trials and not test.stop_reason


def policy_for(settings: cat.TestSettings, asked: cat.AskedItem) -> cat.Unanswered.ValueType | None:
    """Return how the test counts a question that was left unanswered, or None if it was answered."""
    if asked.outcome == Outcome.OUTCOME_ANSWERED:
        return None
    return {
        Outcome.OUTCOME_SKIPPED: settings.skips,
        Outcome.OUTCOME_TIMED_OUT: settings.time_outs,
        Outcome.OUTCOME_CONNECTION_LOST: cat.UNANSWERED_REPLACED,
    }.get(asked.outcome)


def most_questions(test: cat.Test) -> int:
    """Return the most questions that the test may ask. It rises alike after a trial and after any other question."""
    settings = test.settings
    replaceable = sum(policy_for(settings, asked) == cat.UNANSWERED_REPLACED for asked in test.asked)
    return settings.max_items + (settings.trials or test.most_trials) + replaceable


def attempt(test: cat.Test) -> str:
    """Return words such as "Attempt 2 of 3", or "" if the exam has neither a name nor a limit on attempts."""
    settings = test.settings
    if not (settings.exam or settings.max_attempts):
        return ""
    limit = f" of {settings.max_attempts}" * bool(settings.max_attempts)
    return f"Attempt {test.attempt}{limit}" + f" at {settings.exam}" * bool(settings.exam)


def selector_fallback_note(test: cat.Test) -> str:
    """Return a note that another selector chooses until the requested one is trained, or "" if none does."""
    wanted, running = test.settings.selector, test.audit.selector
    return "" if running in ("", wanted) else f"{wanted} is not trained yet, so {running} chooses."


def remarks(asked: cat.AskedItem) -> list[str]:
    """Return labels for what was unusual about a question of a finished test."""
    is_trial = asked.audit.purpose == cat.PURPOSE_TRIAL
    found = {
        "on trial": is_trial,
        "voided": asked.voided,
        "not scored": asked.unscored,
        "seen before": asked.audit.repeat,
    }
    return [remark for remark, holds in found.items() if holds]


def verdict(score: float) -> str:
    return "Right" if score == 1 else f"Partly right ({min(max(score, 0.01), 0.99):.0%})" if score else "Not right"


def total(scores: Sequence[float]) -> str:
    """Return "3 right out of 5", or with partial credit "3.5 marks out of 5"."""
    return f"{round(sum(scores), 2):g} {'right' if set(scores) <= {0, 1} else 'marks'} out of {len(scores)}"


def test_total(test: cat.Test) -> str:
    return total([asked.score for asked in test.asked if not asked.unscored] + [0] * test.result.unreached)


def percent_sentence(test: cat.Test) -> str:
    """Return what a finished test's percentage means, with its interval."""
    percent, margin = test.result.percent, test.result.percent_margin
    if not margin:
        return f"The test covered every item that it could ask, so {percent:.0f}% is its actual score."
    low, high = max(percent - margin, 0), min(percent + margin, 100)
    return (
        f"On all the items that this test could ask, the learner would score about {percent:.0f}% "
        f"(95% interval {low:.0f}% to {high:.0f}%)."
    )


def percentile_sentence(test: cat.Test) -> str:
    """Return a sentence on the percentile of the learner's ability, or on why there is none."""
    if test.ability.uncalibrated:
        return "The course is not calibrated, so that rests on authored or default difficulties."
    share = _clip_share(NormalDist().cdf(test.ability.theta))
    return f"That is above about {share:.0%} of the learners who set this course's scale."


def decision(test: cat.Test) -> str:
    """Return the decision (pass, fail or unsure) with its probability, or "" for a test with no pass mark."""
    result, settings = test.result, test.settings
    if not result.HasField("pass_chance"):
        return ""
    mark, margin, confidence = settings.pass_mark, settings.indifference, f"{100 * settings.confidence:g}% confidence"
    chance = f"that ability reaches the mark of {mark:+.2f} is {_clip_share(result.pass_chance):.0%}."
    if not result.HasField("passed"):
        said = f"Unsure: the answers settle neither a pass nor a fail with {confidence}. The chance {chance}"
    else:
        said = f"{'Passed' if result.passed else 'Failed'}{f', with {confidence}' * bool(margin)}: the chance {chance}"
    zone = f" In the zone from {mark - margin:+.2f} to {mark + margin:+.2f}, either decision counts as right."
    return said + zone * bool(margin)


def cautions(test: cat.Test) -> list[str]:
    """Return sentences on what makes a finished test's estimate less trustworthy."""
    result = test.result
    counts = {
        "Questions not reached, and counted as wrong": result.unreached,
        "Questions that the learner had seen before": result.repeats,
        "Scored questions that are not calibrated, so their difficulty is a guess": result.uncalibrated_questions,
    }
    return [f"{what}: {count}." for what, count in counts.items() if count]


def secure_and_shaky(dialogue: tutor.Dialogue) -> tuple[list[str], list[str]]:
    """Return the concepts that the learner probably knows, and those in doubt, of those on which they answered."""
    tried: set[str] = set()
    for previous, turn in pairwise(dialogue.turns):
        is_graded = turn.verdict in (tutor.VERDICT_RIGHT, tutor.VERDICT_WRONG)
        if previous.stage == tutor.STAGE_DIAGNOSIS and (is_graded or turn.reply_type == tutor.REPLY_TYPE_STUCK):
            tried.update([previous.concept] if previous.concept else previous.question.concepts)
        elif previous.stage != tutor.STAGE_DIAGNOSIS and is_graded:
            tried.update(dialogue.problem.concepts)
    known = [one for one in dialogue.knowledge if one.concept in tried - {GENERAL}]
    return [one.concept for one in known if one.chance >= _SECURE], [o.concept for o in known if o.chance < _SECURE]


def _clip_share(share: float) -> float:
    return min(max(share, 0.01), 0.99)
