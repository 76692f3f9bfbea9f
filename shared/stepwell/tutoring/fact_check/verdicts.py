"""Whether words affirm a wrong answer or deny a right one. Praise of effort, or of a part of the work, does neither."""

import re

from stepwell.course.grading.marking import mark
from stepwell.course.items import Step
from stepwell.tutoring.fact_check.equations import EXAMPLE
from stepwell.tutoring.fact_check.facts import Facts, numbers_in
from stepwell.tutoring.fact_check.stance import DOUBT
from stepwell.tutoring.leak_guard.prose import is_asking, normalize, sentences

_VERY = (
    r"(?:(?:absolutely|exactly|completely|totally|perfectly|quite|indeed|definitely|actually|entirely|all|100%"
    r"|also|now) )*"
)
_RIGHT = (
    r"(?:right|correct|perfect|accurate|spot[ -]on|(?:the|a) (?:right|correct|perfect) (?:answer|result|solution"
    r"|choice|one|value|number)|the answer)"
)
_WRONG = r"(?:wrong|incorrect|mistaken|off|(?:the|a) wrong (?:answer|result|choice))"
_THAT = (
    r"(?:that|this|it|you|(?:your|that|this) (?:final |\w+ and )?(?:answer|result|solution|choice|calculation"
    r"|reply|total|math|maths|work))"
)
_IS = r"(?:'s|'re| is| are| was| were| looks| seems| sounds)"
_OPENS = r"(?:^|(?<=[,;:!] )|(?<= - )|(?<=\band )|(?<=\bso )|(?<=\bthink ))[^\w]*"
_ENDS = r"(?= ?(?:[^\w\s'-]|- |$)| (?:and|because|so|again|there|now|too)\b)"
_AFFIRMS = re.compile(
    rf"{_OPENS}(?:{_THAT}{_IS} {_VERY}{_RIGHT}|that(?:'s| is) {_VERY}it|{_VERY}(?:correct|spot[ -]on)|(?:exactly"
    r"|absolutely|quite) right"
    rf"|you(?:'ve| have)? (?:got|nailed|solved|cracked) (?:it|this|that|the problem)(?: {_VERY}(?:right"
    r"|correct(?:ly)?))?"
    rf"|you(?:'ve| have)? (?:got|found|have|reached|gave|given|chose|chosen|picked|arrived at) {_RIGHT}"
    r"|you(?:'ve| have)? (?:answered|did|done|worked|calculated)(?: it| that| this)?(?: out)? (?:correctly"
    r"|perfectly|right)"
    rf"|(?:correct|right|perfect) answer(?=[!.]|$)|(?:right|yes)(?=[!.]|$)|exactly|precisely|bingo|perfect"
    rf"|you did it|i agree(?: with (?:you|that|your answer))?|(?:that |it )?looks (?:good|right|correct)(?: to me)?"
    rf"|(?:es )?correcto|(?:das ist )?richtig|c'est (?:correct|juste|exact)|bonne réponse){_ENDS}"
    r"|答对了|回答正确|完全正确"
)
_PRAISES = re.compile(
    rf"{_OPENS}(?:(?:well|nicely) done|(?:good|great|nice|excellent|fantastic|awesome|amazing) (?:job|work|answer)"
    r"|excellent|brilliant"
    rf"|bravo|congratulations|awesome|fantastic|yes|yep|very good|(?:good|great)(?=!)){_ENDS}|[✓✔✅]"
)
_DENIES = re.compile(
    rf"{_OPENS}(?:{_THAT}{_IS} {_VERY}(?:{_WRONG}|not {_VERY}(?:{_RIGHT}|it))|{_THAT} (?:is|are"
    rf"|was)n't {_VERY}(?:{_RIGHT}|it)"
    rf"|not (?:quite|exactly|yet)(?: right)?|incorrect|wrong(?: answer)?|no|nope|(?:so )?close|almost|try again"
    rf"|you(?:'ve| have)? made an? (?:\w+ )?(?:mistake|error|slip)){_ENDS}"
)
_VALUE = r"(?<![\w./])((?:[a-z] ?= ?)?-?\d[\d,]*(?:[./]\d+)?%?|(?:option|choice) [a-h]\b|(?<![a-z'] )[b-h]\b)"
_ANSWER = r"\bthe (?:(?:correct|right|final) )?answer(?: here)?"
_CALLED_RIGHT = re.compile(
    rf"{_VALUE}(?: [a-z]+)?,? (?:which )?(?:is|was) {_VERY}{_RIGHT}{_ENDS}|\byes, (?:it(?:'s| is) )?{_VALUE}{_ENDS}"
)
_AGREED = re.compile(
    rf"\byou(?:'re| are| were) {_VERY}(?:right|correct) that (?:it|the (?:answer|result))(?:'s| is) {_VALUE}"
    rf"|\byou correctly \w+ (?:the answer (?:as |of |is )?)?{_VALUE}(?=[.!]|$)"
)
_CONFIRMED = re.compile(rf"\b(?:is|are) indeed {_VALUE}|{_VALUE} (?:is indeed|it is(?=[!.]|$))")
_CALLED_THE_ANSWER = re.compile(
    rf"{_ANSWER} (?:is|should be|must be|would be|will be):? {_VERY}((?:option |choice )?[a-h](?=[.!,]|$)"
    r"|-?\d[\d,]*(?:[./]\d+)?%?)"
    r"(?! ?[-+*/x=^(\d]|[.,]\d|\w| (?:\w+ )?(?:than|times|plus|minus|divided|multiplied|digits?|of|or|and \d|to)\b)"
)
_CALLED_WRONG = re.compile(
    rf"{_VALUE}(?: [a-z]+)? (?:(?:is|was) {_VERY}{_WRONG}|(?:is not|isn't|can't be|cannot be) {_VERY}{_RIGHT}){_ENDS}"
    rf"|{_ANSWER} (?:is not|isn't|can't be|cannot be) {_VALUE}"
)
_SUPPOSED = re.compile(r"\b(?:if|whether|when|once|until|unless|said|say|wrote|thought|sure|check|not mean)\b")


def find_false_verdict(text: str, facts: Facts) -> str:
    """Return the words that pass a false verdict on the learner's reply or on a named answer, or ""."""
    is_doubted = DOUBT.search(normalize(text).replace("?", "")) is not None
    is_in_example = False
    for sentence in sentences(text):
        words = normalize(sentence)
        is_in_example |= EXAMPLE.search(words) is not None
        # What stands before a question in its sentence is still said.
        words = words.rpartition(",")[0] if is_asking(words) else words
        if found := _on_the_reply(words, facts, is_doubted) or ("" if is_in_example else _on_an_answer(words, facts)):
            return found
    return ""


def _on_the_reply(words: str, facts: Facts, is_doubted: bool) -> str:
    patterns = [_DENIES] if facts.is_right or facts.is_unsure else []
    if facts.is_right is False or facts.is_unsure:
        patterns += [_AFFIRMS] if is_doubted else [_AFFIRMS, _PRAISES]
    return next((found[0].strip() for pattern in patterns for found in _said(pattern, words)), "")


def _on_an_answer(words: str, facts: Facts) -> str:
    steps = [step for step in facts.steps if step.answer and not step.doubt]
    if not steps or facts.steps[facts.place] not in steps:
        return ""
    step = facts.steps[facts.place]
    for pattern in (_CALLED_RIGHT, _AGREED, _CONFIRMED, _CALLED_THE_ANSWER):
        for found in _said(pattern, words):
            value = _value(found)
            if _score(step, value) != 0 or any(_score(other, value) == 1 for other in steps) or facts.is_right:
                continue
            is_theirs = any(numbers_in(value) & numbers_in(wrong) for wrong in facts.wrong)
            # A number of the working may be right, though it is not the answer.
            if is_theirs or "answer" in found[0] or not numbers_in(value) & facts.numbers:
                return found[0]
    return next((found[0] for found in _said(_CALLED_WRONG, words) if _score(step, _value(found)) == 1), "")


def _said(pattern: re.Pattern[str], words: str) -> list[re.Match[str]]:
    """Return the matches that stand under no condition, and are not the end of a calculation."""
    return [
        found
        for found in pattern.finditer(words)
        if not _SUPPOSED.search(words, 0, found.start())
        and not re.search(r"[-+*/=x] ?$(?<!\w - )", words[: found.start()])
    ]


def _value(found: re.Match[str]) -> str:
    return next(filter(None, found.groups())).rstrip(",")


def _score(step: Step, value: str) -> float | None:
    return mark(step, value, "").score
