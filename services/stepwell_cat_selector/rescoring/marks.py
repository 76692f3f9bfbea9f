"""Giving one finished test its corrected marks, and the result that follows from them."""

from collections.abc import Mapping

from stepwell.course.updates.corrections import is_rekeyed, is_same_question, regrade
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.psychometrics_pb2 import ResponseMark
from stepwell.v1.response_pb2 import OUTCOME_ANSWERED, OUTCOME_TIMED_OUT, OUTCOME_TIMED_OUT_WRONG
from stepwell_cat_selector.results import first_marks, revise_result
from stepwell_cat_selector.session import CatSession
from stepwell_cat_selector.settings import is_unscored


def rescore(session: CatSession, marks: Mapping[str, ResponseMark]) -> bool:
    """Apply marks, by response id, to a test that has a result. Return whether it has gained a rescoring."""
    test = session.test
    changes = [
        change
        for asked in test.asked
        if asked.response_id in marks and (change := _apply(test, asked, marks[asked.response_id]))
    ]
    if not changes:
        return False
    rescoring = test.rescorings.add(marks=changes, before=_score(test))
    rescoring.time.GetCurrentTime()
    revise_result(session)
    rescoring.after.CopyFrom(_score(test))
    return True


def marks_under_latest_keys(session: CatSession) -> dict[str, ResponseMark]:
    """Return the marks that the learner's log will give to replies whose keys were corrected during the test."""
    started, latest, marks = session.engine.model.content, session.latest, {}
    for asked in session.test.asked if latest is not started else ():
        if not (asked.reply and asked.item in latest.item_index):
            continue
        was, now = (content.items[content.item_index[asked.item]].question for content in (started, latest))
        is_corrected = was != now and is_same_question(was, now) and is_rekeyed(was, now)
        if is_corrected and (score := regrade(was, now, asked.reply, asked.score)) is not None:
            marks[asked.response_id] = ResponseMark(score=score, outcome=asked.outcome, rekeyed=True)
    return marks


def _apply(test: cat.Test, asked: cat.AskedItem, mark: ResponseMark) -> cat.MarkChange | None:
    """Give a question its mark, and return what changed. None if that counts as the one that it had."""
    outcome = OUTCOME_TIMED_OUT if mark.outcome == OUTCOME_TIMED_OUT_WRONG else mark.outcome or OUTCOME_ANSWERED
    now = cat.AskedItem(score=mark.score, outcome=outcome, voided=mark.voided, audit=asked.audit)
    now.unscored = now.voided or is_unscored(test.settings, now)
    if _counted_as(now) == _counted_as(asked):
        return None
    change = cat.MarkChange(item=asked.item, cause=_cause(test, asked, mark), before=_mark(asked), after=_mark(now))
    asked.score, asked.outcome, asked.voided, asked.unscored = now.score, now.outcome, now.voided, now.unscored
    return change


def _mark(asked: cat.AskedItem) -> float | None:
    return None if asked.voided else asked.score


def _counted_as(asked: cat.AskedItem) -> tuple[float | None, bool]:
    return _mark(asked), asked.unscored


def _cause(test: cat.Test, asked: cat.AskedItem, mark: ResponseMark) -> cat.RescoringCause.ValueType:
    if mark.voided != asked.voided:
        return cat.RESCORING_CAUSE_VOIDED if mark.voided else cat.RESCORING_CAUSE_RESTORED
    causes = {one.cause for rescoring in test.rescorings for one in rescoring.marks if one.item == asked.item}
    # A key that is changed back leaves no trace on the response.
    is_key_back = cat.RESCORING_CAUSE_KEY in causes and mark.score == first_marks(test)[asked.item]
    is_key = mark.rekeyed or (is_key_back and not mark.by_hand)
    return cat.RESCORING_CAUSE_KEY if is_key else cat.RESCORING_CAUSE_REGRADED


def _score(test: cat.Test) -> cat.TestScore:
    result = test.result
    return cat.TestScore(
        ability=test.ability, percent=result.percent, percent_margin=result.percent_margin, decision=result.decision
    )
