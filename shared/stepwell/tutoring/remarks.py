"""Tells a remark that happens to hold a number, such as "I have 2 minutes left", from an attempt at an answer."""

import re

from stepwell.course.grading.grader import MAX_GRADED_LENGTH
from stepwell.course.grading.replies import normalize_text, strip_filler

_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_LABEL = re.compile(
    r"\b(question|step|problem|page|chapter|lesson|exercise|level|grade|room|part|attempt|unit|period) #?\d+"
)
_TIME = r"\d+ (?:more )?(?:min(?:ute)?|sec(?:ond)?|hour|hr)s?"
_ABOUT_THE_SITTING = re.compile(
    rf"\b(?:i|we)(?:'ve| have| only| just| still| got| need)+ (?:about |like )?{_TIME}|\b(?:give me|wait|brb"
    r"|hold on|hang on"
    rf"|back in|one sec)\b,? (?:for |in )?{_TIME}|\b\d+ (?:more )?(?:questions?|problems?|tries|attempts?|hints?"
    r"|steps?) (?:left|to go|more)"
    r"|\bi(?:'m| am) (?:only )?\d+(?: years old)?$|\b\d+ ?(?:[ap]m|o'clock)\b"
)
_ANSWERING = re.compile(
    r"=|\b(?:answers?|results?|solutions?|equals?|totals?|altogether|sum|product|difference|quotient|remainder"
    r"|value|plus|minus"
    r"|(?:add|subtract|multipl|divid|calculat|comput|simplif|round|count|solv|estimat)\w*|(?:comes?|came|works?"
    r"|worked) (?:it )?(?:out|to)"
    r"|ended up with)\b"
)
_FUNCTION_WORDS_LIST = (
    "a an the i i'm i've i'd i'll my me we we're we've our us he she they his her their them it it's its this that "
    "that's there there's is are was were am be been has have had do does did will would should could must might "
    "may can at in on of to for with by from and so then now"
)
_FUNCTION_WORDS = frozenset(_FUNCTION_WORDS_LIST.split())
_HEDGES_LIST = (
    "think thought guess believe reckon suppose say said mean meant got get gets gives give make makes made found "
    "find go going went choose pick put try wrote write typed need needs take takes leaves left maybe probably "
    "perhaps possibly definitely surely obviously actually really pretty quite sure about around roughly "
    "approximately exactly just only still again also well oh ok okay oops sorry wait hmm um yes yeah like seems "
    "looks each all final finally let let's please here negative"
)
_HEDGES = frozenset(_HEDGES_LIST.split())
_STEM = 4


def is_remark(reply: str, asked: str) -> bool:
    """Return whether a reply with a number is an English sentence about something other than the question `asked`.

    Whether its number is right plays no part, so that remarks are no way to try answers out.
    """
    text = strip_filler(normalize_text(reply[:MAX_GRADED_LENGTH])).lower()
    if not (numbers := list(_NUMBER.finditer(text))):
        return False
    asked = asked.lower()
    story = {word[:_STEM] for word in _WORD.findall(asked)}
    labels = [label for label in _LABEL.finditer(text) if not re.search(rf"\b(?:which|what) {label[1]}", asked)]
    if len(labels) == len(numbers):
        return True
    if labels or _ANSWERING.search(text):
        return False
    if sitting := _ABOUT_THE_SITTING.search(text):
        is_theirs = re.search(r"\b(?:do|will|would|are|am|have) (?:you|i|we)\b", asked) and re.search(
            r"how (?:many|long|much|old)", asked
        )
        is_clock = re.search(r"[ap]m|clock", sitting[0])
        return not (re.search(r"\btime\b|\bwhen\b|\d ?[ap]\.?m|clock", asked) if is_clock else is_theirs)
    before, after = _WORD.findall(text[: numbers[-1].start()]), _WORD.findall(text[numbers[-1].end() :])
    is_personal = bool({"i", "i'm", "i've", "my", "we", "our"} & set(before))
    # The words after a number are its unit, unless the learner speaks of what they themselves have.
    has_things = bool({"have", "had"} & set(before)) and is_personal
    topic = set(before) - _FUNCTION_WORDS - _HEDGES
    if has_things and not topic:
        topic = set(after) - _FUNCTION_WORDS - _HEDGES
    if not topic or not _FUNCTION_WORDS & set(before) or any(word[:_STEM] in story for word in topic):
        return False
    # "The perimeter is 12" may name what is asked for in a word of its own.
    return is_personal or before[-1] not in ("is", "are", "be", "was")
