"""Finds a falsehood in a model's help, or in a question that it wrote."""

import re
from fractions import Fraction
from itertools import islice

from stepwell.course.grading.choices import answer_text
from stepwell.course.grading.key_checks import find_key_error
from stepwell.course.grading.quantities import read_quantity
from stepwell.course.grading.replies import normalize_text, strip_filler
from stepwell.course.items import Step
from stepwell.tutoring.fact_check.arithmetic import is_calculation, is_false_arithmetic, value_of
from stepwell.tutoring.fact_check.equations import EquationCheck
from stepwell.tutoring.fact_check.facts import Facts, numbers_in
from stepwell.tutoring.fact_check.rounding import find_false_rounding
from stepwell.tutoring.fact_check.stance import is_asserted, is_whole
from stepwell.tutoring.fact_check.statements import Statement, find_runs, find_statements, is_complete, plain_sentences
from stepwell.tutoring.fact_check.verdicts import find_false_verdict

MAX_LENGTH, MAX_STATEMENTS = 3000, 40
"""A text with more characters or statements than this is stopped unread."""
TOO_LONG = "It is too long to check."
_OTHER_ARITHMETIC = re.compile(r"\b(?:mod|modulo|modular|binary|hexadecimal|octal|boolean|in base)\b", re.IGNORECASE)
_ASKS_FOR_VALUE = re.compile(
    r"(?:.*[,:] )?(?:so |now |first )?(?:what(?: is|'s| do you get (?:if|when) you)|how much is|calculate"
    r"|work out|find|compute) "
)
_ASKS_FOR_FAULT = re.compile(r"\b(?:false|not|incorrect|wrong|mistake|error)\b", re.IGNORECASE)
_ASKS_IF_TRUE = re.compile(r"\b(?:true|false|incorrect|wrong|mistake|error)\b|\b(?:correct|right)\?", re.IGNORECASE)


def find_falsehood(text: str, facts: Facts) -> str:
    """Return the first thing in a text that code can prove false, or "". What it cannot read passes."""
    return _find_false_statement(text, facts) or _find_false_rounding(text) or find_false_verdict(text, facts)


def find_false_question(step: Step, facts: Facts | None = None) -> str:
    """Return what is false in a question, its hints or its key, or "". Its wrong choices are meant to be false.

    Give the `facts` of the problem that it is a step of, if it is one.
    """
    key = answer_text(step.answer, step.choices)
    if max(len(step.text), len(key)) > MAX_LENGTH:
        return TOO_LONG
    texts = [
        *([] if _ASKS_IF_TRUE.search(step.text) else [step.text]),
        *([] if _ASKS_FOR_FAULT.search(step.text) else [key]),
    ]
    found = [_find_false_statement(text, facts or Facts()) for text in texts]
    found += [find_falsehood(hint, facts or Facts()) for hint in step.hints if isinstance(hint, str)]
    if answers_calculation(step.text, key) is False:
        found.append(f"{step.text} {key}")
    return next(filter(None, found), "") or find_key_error(step.text, step.answer, step.choices)


def answers_calculation(question: str, reply: str) -> bool | None:
    """Return whether the reply is right, if the question only asks for a calculation and the reply is a number."""
    if max(len(question), len(reply)) > MAX_LENGTH or _OTHER_ARITHMETIC.search(question):
        return None
    *earlier, sentence = plain_sentences(question) or ("",)
    asking, answer = _ASKS_FOR_VALUE.match(sentence), strip_filler(normalize_text(reply))
    if not (asking and read_quantity(answer)):
        return None
    asked = sentence[asking.end() :].rstrip("?. ")
    runs = list(find_runs(asked))
    if len(runs) != 1 or runs[0][0].start or runs[0][-1].end < len(asked) or not is_complete(runs[0]):
        return None
    if not is_calculation(runs[0]) or value_of(runs[0]) is None:
        return None
    statement = next(find_statements(f"{asked} = {answer}"), None)
    words = " ".join([*earlier, asking[0]])
    return None if statement is None else not is_false_arithmetic(statement._replace(before=words), ())


def _find_false_statement(text: str, facts: Facts) -> str:
    statements = list(islice(find_statements(text), MAX_STATEMENTS + 1)) if len(text) <= MAX_LENGTH else None
    if statements is None or len(statements) > MAX_STATEMENTS:
        return TOO_LONG
    if not statements or _OTHER_ARITHMETIC.search(facts.problem):
        return ""
    equations, wholes = EquationCheck(facts), facts.numbers | numbers_in(text)
    given = {one.text for one in facts.given}
    for statement in statements:
        is_checked = statement.text not in given and is_whole(statement)
        if is_checked and _is_false(statement, equations, wholes) and is_asserted(statement):
            return statement.text
    return ""


def _find_false_rounding(text: str) -> str:
    return next(filter(None, map(find_false_rounding, plain_sentences(text))), "")


def _is_false(statement: Statement, equations: EquationCheck, wholes: set[Fraction]) -> bool:
    if _OTHER_ARITHMETIC.search(f"{statement.before} {statement.after}"):
        return False
    if any(token.kind == "name" for token in (*statement.left, *statement.right)):
        return equations.is_false(statement)
    return is_false_arithmetic(statement, wholes)
