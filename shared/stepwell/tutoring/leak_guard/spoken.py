"""Rewrites the maths in a text, whether spelt out or in LaTeX, in plain symbols, and leaves its other words."""

import re
from collections.abc import Callable
from functools import lru_cache

from stepwell.course.grading.algebra import strip_latex
from stepwell.course.grading.number_words import NUMBER_WORDS
from stepwell.course.grading.replies import normalize_text
from stepwell.tutoring.leak_guard.number_parser import number_mentions

MINUS = "\N{MINUS SIGN}"
"""Stands for the word, which unlike a hyphen cannot be a dash."""
_NUMBER = r"(?:\(\d+/\d+\)|-?(?:\d+ \d+/\d+|\d+(?:\.\d+)?(?:/\d+)?|\.\d+)%?)(?![\w/]|\.\d)"
_AMOUNT = (
    rf"(?:the |those |these )?({_NUMBER}(?: (?!(?:and|by|from|to|is|gives?|equals?|makes?|you|we)\b)[a-z]{{2,}})?)"
)
_LAST = rf"{_AMOUNT}(?![\w%]| ?[-+*/^{MINUS}] ?[\d(]| and \d|, \d| of\b)"
_START = r"(?<![\w./^])"
_OPERAND = r"(?=-?[\d(]|\.\d|[b-hj-z]\b|pi\b|sqrt|the square root|half\b)"
_Rewrites = tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...]
_MARKUP: _Rewrites = (
    (
        r"\N{EM DASH}|(?<=[a-z]{2}) \N{EN DASH} (?=[a-z])|\\\\|\\(?:Rightarrow|implies|rightarrow|to)\b|=>|->|[→⇒]",
        " ; ",
    ),
    (r"\\approx|~(?= ?\$?\d)", " ≈ "),
    (r"(?<![\w)])\*\*|\*\*(?![\d(-])|[`&]|\\(?:begin|end)\{\w+\*?\}", " "),
    (r"(?<![\w)*])(?<![\d)] )\*(?=[\w$])([^*\n]{1,80})(?<=\S)\*(?!\w)", r"\1"),
    (r"\\(?:boxed|textbf|mathbf) ?\{([^{}]*)\}", r" \1 "),
    (r"^\s*(?:\d{1,2}[.)]|[-*•]) +", ""),
)
_SYMBOLS: _Rewrites = (
    (r"[$€£¥₹]", ""),
    (r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)", lambda found: found[0].replace(",", "")),
    (r"(?<![\d,(\[])(\d+),(\d\d?)(?![\d)\]]|,\d)", r"\1.\2"),
    (r"(\d) ?\\frac ?\{ ?(\d+) ?\} ?\{ ?(\d+) ?\}", r"\1 \2/\3"),
    (r"\\frac ?(?:\{ ?(\d+) ?\}|(\d)) ?(?:\{ ?(\d+) ?\}|(\d))", r"(\1\2/\3\4)"),
    *[(r"\\sqrt ?\{([^{}]*)\}", r"sqrt(\1)"), (r"\^\{([^{}]*)\}", r"^(\1)")] * 2,
    *[(r"\\frac ?\{([^{}]*)\} ?\{([^{}]*)\}", r"((\1)/(\2))")] * 2,
    (r"\\(?=(?:sin|cos|tan|log|ln)\b)", ""),
    (r"[\N{MULTIPLICATION SIGN}·]", " * "),
    (r"÷", " / "),
    (r"√", "sqrt "),
    (r"\*\*", "^"),
    (r" +", " "),
)
_PHRASES: _Rewrites = (
    (r"(?<=\d) ?(?:per ?cent\b|%)", "%"),
    (rf"\bnegative {_OPERAND}", "-"),
    (r"(?<=\d) (?=[b-fjknp-rt-z]\b(?! [\d(]|['-]\w))", ""),
    (r"(?<=[\w)]) squared\b", "^2"),
    (r"(?<=[\w)]) cubed\b", "^3"),
    (r" (?:raised )?to the (?:power (?:of )?(\d+)|(\d+)(?:st|nd|rd|th) power)", r"^\1\2"),
    (rf"(?:\bthe )?\bsquare root of ({_NUMBER}|[a-z]\b)", r"sqrt(\1)"),
    (r"(?<=[\w)%]) x (?=\d|\(|\.\d)(?<!\bof x )|(?<=\d)x(?=\d)", " * "),
    (rf" (?:times|multiplied by) {_OPERAND}|(?<=\d) (?:groups|lots|sets|rows) of (?=\d)", " * "),
    (rf" divided by {_OPERAND}", " / "),
    (r"(?<=\d) (?:over|out of) (?=\d)", "/"),
    (rf"(\d|\b[b-z]) over {_OPERAND}", r"\1 / "),
    (rf" (?:plus|added to) {_OPERAND}", " + "),
    (rf" (?:minus|take away) {_OPERAND}", f" {MINUS} "),
    (rf"{_START}(\d+(?:\.\d+)?%) off (?:of )?(?=\d)", r"(1 - \1) * "),
    (rf"{_START}(\d+(?:\.\d+)?%|(?:\d+ )?\d+/\d+|\(\d+/\d+\)|0?\.\d+) of (?:the )?(?=\d)", r"\1 * "),
    (r"\b(?:twice|doubl(?:e|ing)(?: of)?) (?=\d)", "2 * "),
    (r"\btripl(?:e|ing) (?=\d)", "3 * "),
    (rf"(?:\bthe )?\b(?:sum of|add(?:ing)?(?: up)?) {_AMOUNT}, {_AMOUNT},? and {_LAST}", r"(\1 + \2 + \3)"),
    (rf"(?:\bthe )?\b(?:sum of|add(?:ing)?(?: up)?) {_AMOUNT} (?:and|to) {_LAST}(?: together)?", r"(\1 + \2)"),
    (rf"(?:\bthe )?\b(?:product of|multiply(?:ing)?) {_AMOUNT} (?:and|by) {_LAST}(?: together)?", r"(\1 * \2)"),
    (rf"(?:\bthe )?\b(?:quotient of|divid(?:e|ing)) {_AMOUNT} (?:and|by) {_LAST}", r"(\1 / (\2))"),
    (rf"\b(?:subtract(?:ing)?|tak(?:e|ing)(?: away)?) {_AMOUNT} (?:away )?from {_LAST}", rf"(\2 {MINUS} (\1))"),
    (rf"(?:\bthe )?\bdifference (?:between|of) {_AMOUNT} and {_LAST}", rf"abs(\1 {MINUS} (\2))"),
    (rf"(?:\bthe )?\b(?:average|mean) of {_AMOUNT} and {_LAST}", r"((\1 + \2) / 2)"),
    (rf"{_START}(\d+(?:\.\d+)?) more than {_LAST}", r"(\2 + \1)"),
    (rf"{_START}(\d+(?:\.\d+)?) (?:less|fewer) than {_LAST}", rf"(\2 {MINUS} \1)"),
    (r" (?:is )?(?:greater|more) than or equal to | is at least |>=", " ≥ "),
    (r" (?:is )?less than or equal to | is at most |<=", " ≤ "),
    (rf" (?:is|must be) (?:greater|bigger|larger|more) than {_OPERAND}", " > "),
    (rf" (?:is|must be) (?:less|smaller) than {_OPERAND}", " < "),
    (r" (?:is not equal to|does(?: not|n't) equal) |!=", " ≠ "),
    (rf" (?:equals|is equal to) {_OPERAND}", " = "),
    (r" +", " "),
)
_STAGES = [[(re.compile(pattern), plain) for pattern, plain in stage] for stage in (_MARKUP, _SYMBOLS, _PHRASES)]
_LETTER_BY_LETTER = re.compile(r"\b(?:[a-z][-. ]){2,20}[a-z]\b")
_POINT = re.compile(rf"\b(?:(\w+) )?point (?=(?:{'|'.join(list(NUMBER_WORDS)[:10])})\b)")
_PRICE = re.compile(r"\\?\$(\d+(?:\.\d+)?)(?![\w,]|\.\d)")


@lru_cache(maxsize=256)
def in_symbols(text: str) -> str:
    """Return the text in lower case, line for line, so that "Half of twelve equals six" is "1/2 * 12 = 6"."""
    if re.search(r"\bcents?\b", text):
        text = _PRICE.sub(r"\1 dollars", text)
    return "\n".join(map(_line_in_symbols, text.splitlines()))


def respelt(words: str) -> str:
    """Return lower-case words with "s-i-x" as "six", and "point five" as "zero point five"."""

    def joined(found: re.Match[str]) -> str:
        return word if (word := re.sub(r"\W", "", found[0])) in NUMBER_WORDS else found[0]

    def with_zero(found: re.Match[str]) -> str:
        is_decimal = found[1] in (*NUMBER_WORDS, "hundred", "thousand")
        return found[0] if is_decimal else found[0].replace("point ", "zero point ")

    return _POINT.sub(with_zero, _LETTER_BY_LETTER.sub(joined, words))


def _line_in_symbols(line: str) -> str:
    markup, symbols, phrases = _STAGES
    for pattern, plain in markup:
        line = pattern.sub(plain, line)
    line = strip_latex(normalize_text(line)).lower()
    for pattern, plain in symbols:
        line = pattern.sub(plain, line)
    line = _with_digits(respelt(line))
    for pattern, plain in phrases:
        line = pattern.sub(plain, line)
    return line.strip()


def _with_digits(line: str) -> str:
    for mention in reversed(number_mentions(line)):
        spelling, value = line[mention.start : mention.end], mention.values[0]
        if re.search("[a-z]{3}", spelling):
            sign = "minus " if spelling.startswith("minus ") else "-" * (value < 0)
            is_decimal = value.denominator > 1 and re.search(r"point|cent|\.", spelling)
            digits = f"{float(abs(value)):.12g}" if is_decimal else abs(value)
            line = f"{line[: mention.start]}{sign}{digits}{line[mention.end :]}"
    return line
