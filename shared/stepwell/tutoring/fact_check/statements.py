"""Finds the equations and comparisons in a text, each with the words around it."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from stepwell.course.grading.units import read_unit
from stepwell.tutoring.leak_guard.spoken import MINUS, in_symbols

IS, IS_NOT, BECOMES = "≐", "≭", "≡"
"""Relations that were words. "Is" need not mean equality, and "expands to" claims it for every value."""
_ADVERBS = r"(?:(?:actually|really|just|only|exactly|indeed|simply|still|always|also|then|now|us|you|a total of) )*"
_NEXT = r"(?=-?[\d(]|\.\d|sqrt|abs\(|-?[b-hj-z]\b)"
_RESULT_VERBS = (
    r"(?:,? (?:which|that)(?: is|'s| =| gives| makes)|,? (?:and |so |then )?(?:you|we)(?:'ll|'d| will| would| should)? "
    r"(?:actually )?(?:get|have|are left with|end up with)|,? (?:to get|giving|leaving|making)"
    r"|,? (?:and )?(?:the|your) (?:result|answer) (?:is|will be|would be)|\? (?:it(?:'s| is)|that(?:'s| is)))"
)
_VERBS = (
    r" (?:is|are|was|makes?|gives?|leaves|yields|equal|(?:would|will|should|must) (?:be|give|equal)|results in|becomes"
    r"|(?:comes|works|adds?)(?: out| up)? to|(?:actually|really) (?:equals|gives|makes|=))"
)
_GIVES = "≔"
"""Stands for words that link only a calculation to its result, such as "which is"."""
_AFTER_MATHS = re.compile(r"(?:[\d)%π]|\b[b-hj-z]\b|\bpi\b)(?: ?[a-z/]+\b){0,3}$")


def _link(sign: str) -> Callable[[re.Match[str]], str]:
    """Return a replacement that puts the sign for a verb, where that follows maths."""
    return lambda verb: f" {sign} " if _AFTER_MATHS.search(verb.string[: verb.start()][-40:]) else verb[0]


_LINKS = tuple(
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"_{2,}|\[ ?\?? ?\]|[□☐]|\?(?= ?[-+*/=] ?\d)|(?<=[-+*/] )\?", " blank "),
        (r"(?<![\d./])(\d+) and (\d+) makes? (?=\d)", r"\1 + \2 = "),
        (r"([\d.]+) increased by (?=\d)", r"\1 + "),
        (r"([\d.]+) (?:decreased|reduced) by (?=\d)", r"\1 - "),
        (r"(?<![\d./])([1-3]) quarters? of (?=\d)", r"\1/4 * "),
        (r"(\d+) goes into (\d+),? (\d+) times", r"\2 / \1 = \3 whole times"),
        (r"\bthere are ([\d.]+ [a-z]+) in (?:an?|1|each|every) ([a-z]+)(?=[,.;!]|$)", rf"\1 {IS} 1 \2"),
        (r"\b(?:an?|each) (?=[a-z]+ (?:is|has|=) \d+ [a-z]+s\b)", "1 "),
        (r"(?<=\b1 )([a-z]+) has (?=\d)", rf"\1 {IS} "),
        (
            rf"(?:{_RESULT_VERBS}|{_VERBS}| =| equals) (?:about|approximately|roughly|around|nearly|almost|≈) {_NEXT}",
            _link("≈"),
        ),
        (rf"(?: is not| isn't) {_NEXT}", f" {IS_NOT} "),
        (rf" (?:expands|simplifies|factors|factori[sz]es|reduces) (?:to|into|as) {_NEXT}", f" {BECOMES} "),
        (rf" is (?:the same as|equivalent to) {_NEXT}", f" {BECOMES} "),
        (rf"{_RESULT_VERBS} {_ADVERBS}{_NEXT}", _link(_GIVES)),
        (rf"(?:{_VERBS}| equals) {_ADVERBS}{_NEXT}", _link(IS)),
        (rf"(?<==) {_ADVERBS}", " "),
        (
            rf"(?<![\d.])\(?(\d+) ?/ ?\(?(\d+)\)* [={IS}{_GIVES}] (\d+)(?: whole times)?,? ?(?:with |and )?"
            r"(?:(?:a )?(?:remainder(?: of)?|r) ?(\d+)|(\d+) (?:left(?: over)?|remaining))",
            r"\1 = \2 * \3 + \4\5",
        ),
        (r"(\d+ (?:hours?|feet|foot|minutes?)) (?:and )?(\d+ (?:minutes?|inch(?:es)?|seconds?))\b", r"(\1 + \2)"),
    )
)
_RELATIONS = f"=≈<>≤≥≠{IS}{IS_NOT}{BECOMES}{_GIVES}"
_TOKEN = re.compile(
    rf"""(?P<word>\d+(?::\d+)+|\d+(?:st|nd|rd|th)\b|\d+(?:-[a-z]{{2,}})+|[a-z]'*_\S+|[fgh]'*\([^()]*\)|\\[a-z]+)
    | (?P<number>(?:\d+\ (?=\d+/\d))?(?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d+)?(?:/\d+(?![.\d]*\.\d))?%?)
    | (?P<function>(?:sqrt|abs|sin|cos|tan|log|ln)(?=\ ?[\d(])|pi\b|π)
    | (?P<letters>[^\W\d_]+(?:'[a-z]+|(?<=[a-z]{{2}})(?:-[a-z]{{2,}})+|-[a-z]{{3,}})?)
    | (?P<operator>[-+*/^±{MINUS}]|(?<=\d)!(?=\ ?[=*/])) | (?P<relation>[{_RELATIONS}])
    | (?P<bracket>[()\[\]|]) | \S""",
    re.VERBOSE,
)
_NO_NOUN = r"(?:and|or|but|so|then|because|since|if|when|as|is|are|not|to|by|from|than|with|times|plus|minus|blank|x)\b"
_NOUN = rf"(?!{_NO_NOUN})(?:[a-z]{{2,}}|(?<= )[mgslh]\b|°[cf]?)(?:\^[23])?"
_NOUNS = re.compile(rf" ?({_NOUN}(?:(?: |/| (?:an?|per) ){_NOUN}){{0,2}})(?![a-z'])")
_LABEL = re.compile(r" \((?=[^()]*[a-z]{3})[^()=\d]{3,60}\)")
_GOES_ON = re.compile(rf" ?(?:[+*/){MINUS}{_RELATIONS}]|- ?[\d(])")
_UNKNOWN = re.compile(r"(?:\b(?:the|a|your|its) \w+|\b(?:total|cost|price|number|amount|blank|what|something|it)) $")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.)[\"')]* (?![=*/])|\n(?! ?=)")


class Token(NamedTuple):
    """`unit` is a number's unit of measure or, failing that, the noun after it."""

    kind: str
    text: str
    start: int
    end: int
    unit: str = ""


Side = tuple[Token, ...]


class Statement(NamedTuple):
    """One link of a chain. `before` and `after` are the sentence around the whole chain, and `rest` what follows."""

    left: Side
    relation: str
    right: Side
    text: str
    before: str
    after: str
    rest: str
    is_first: bool
    is_last: bool


def find_statements(text: str) -> Iterator[Statement]:
    """Yield each relation whose two sides are maths throughout, so not that of "the total + 3 = 7"."""
    sentences = plain_sentences(text)
    for place, sentence in enumerate(sentences):
        for run in find_runs(sentence) if set(sentence) & set(_RELATIONS) else ():
            cuts = [-1, *(n for n, token in enumerate(run) if token.kind == "relation"), len(run)]
            sides = [run[low + 1 : high] for low, high in pairwise(cuts)]
            before, after = sentence[: run[0].start], sentence[run[-1].end :]
            for n, (left, right) in enumerate(pairwise(sides)):
                relation = run[cuts[n + 1]].text
                is_bare = not any(token.kind in ("operator", "function") or "/" in token.text for token in left)
                if is_complete(left) and is_complete(right) and not (relation == _GIVES and is_bare):
                    said, rest = sentence[left[0].start : right[-1].end], " ".join(sentences[place + 1 :])
                    relation = IS if relation == _GIVES else relation
                    yield Statement(left, relation, right, said, before, after, rest, not n, n + 2 == len(sides))


@lru_cache(maxsize=64)
def plain_sentences(text: str) -> tuple[str, ...]:
    """Return the sentences in symbols, with a sign for each verb that links two pieces of maths."""
    text = in_symbols(text)
    for pattern, plain in _LINKS:
        text = pattern.sub(plain, text)
    return tuple(" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text) if sentence.strip())


def find_runs(sentence: str) -> Iterator[Side]:
    """Yield each stretch of maths in one of the `plain_sentences`."""
    run: list[Token] = []
    for token in (*_tokens(sentence), Token("word", "", 0, 0)):
        is_aside = bool(run) and token.text == "(" and run[-1].kind == "number" and run[-1].end < token.start
        is_next = bool(run) and token.kind == run[-1].kind == "number"
        if token.kind == "word" or is_aside or is_next:
            for piece in _between_asides(run):
                if piece := _without_dashes(piece, sentence):
                    yield piece
            run = []
        if token.kind != "word":
            run.append(token)


def is_complete(side: Side) -> bool:
    """Return whether a side lacks no operand at either end."""
    if not side or (side[-1].kind == "operator" and side[-1].text != "!"):
        return False
    return side[0].kind != "operator" or (side[0].text == "-" and len(side) > 1 and side[0].end == side[1].start)


def _tokens(sentence: str) -> Iterator[Token]:
    at = 0
    while found := _TOKEN.search(sentence, at):
        kind, unit, at = found.lastgroup or "word", "", found.end()
        if kind == "number":
            unit, at = _read_unit(sentence, at)
        elif kind == "letters":
            kind = "name" if _is_variable(sentence, *found.span()) else "word"
        yield Token(kind, found[0], found.start(), at, unit)


def _read_unit(sentence: str, at: int) -> tuple[str, int]:
    """Return the unit after a number, and where the maths goes on: past any nouns, if an operator follows them."""
    unit, end = "", at
    if nouns := _NOUNS.match(sentence, at):
        words = nouns[1].split()
        measures = (read_unit(f" {' '.join(words[:count])}", counts=False) for count in range(len(words), 0, -1))
        unit, end = next(filter(None, measures), ""), nouns.end()
        if not unit and nouns[0][0] != " ":
            return "", at
        unit = unit or words[0]
    if label := _LABEL.match(sentence, end):
        end = label.end()
    if _GOES_ON.match(sentence, end) or not nouns:
        return unit, end
    is_symbol = nouns[0][0] != " " or len(nouns[1].split()[0]) == 1
    return unit, nouns.start(1) + len(nouns[1].split()[0]) if is_symbol else at


def _is_variable(sentence: str, start: int, end: int) -> bool:
    letters, before, after = sentence[start:end], sentence[max(start - 2, 0) : start], sentence[end : end + 3]
    if not (letters.isascii() and letters.isalpha()):
        return False
    if len(letters) == 1 and letters not in "ai":
        return True
    is_attached = before[-1:].isdigit() or after[:1] == "^"
    is_operand = re.search(r"[-+*/()=] ?$", before) and not re.match(r" \w", after)
    return len(letters) <= 3 and (
        is_attached or (len(letters) == 1 and bool(is_operand or re.match(r" ?[+*/=]| - |-[\d(]", after)))
    )


def _between_asides(run: list[Token]) -> Iterator[Side]:
    """Split at the brackets that are punctuation: those with no partner, and those around a relation."""
    waiting: list[int] = []
    cuts = [-1, len(run)]
    for place, token in enumerate(run):
        if token.text in "([":
            waiting.append(place)
        elif token.text in ")]":
            cuts += [] if waiting else [place]
            del waiting[-1:]
        elif token.kind == "relation":
            cuts, waiting = cuts + waiting, []
    return (tuple(run[low + 1 : high]) for low, high in pairwise(sorted(cuts + waiting)))


def _without_dashes(run: Side, sentence: str) -> Side:
    """Drop a hyphen at either end that is a dash, and no subtraction of something that is named in words."""
    if run and run[-1].text == "-" and not re.match(r" ?(?:the|blank)\b", sentence[run[-1].end :]):
        run = run[:-1]
    if (
        run
        and run[0].text == "-"
        and sentence[run[0].end :][:1] == " "
        and not _UNKNOWN.search(sentence[: run[0].start])
    ):
        run = run[1:]
    return run
