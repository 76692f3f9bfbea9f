"""Finds a false claim that a number rounds to another."""

import re
from fractions import Fraction

_NUMBER = r"-?\d{1,15}(?:\.\d{1,15})?"
_PLACE = r"to (?:the nearest (?P<name>[a-z]+|10{0,6})(?: number)?|(?P<places>\d) decimal places?)"
_CLAIM = re.compile(
    rf"(?<![\d./])(?P<verb>round(?:ing)? )?(?P<exact>{_NUMBER})(?(verb)|,? (?:is )?round(?:s|ed))(?: (?P<way>up"
    r"|down|off))?"
    rf"(?: {_PLACE},? (?:is|=|≐|≈|≔|gives|to get|(?:you|we) get)| to) (?P<shown>{_NUMBER})(?![\d/]|\.\d"
    r"| ?(?:decimal|sig|place|d\.?p))"
)
_SIZES = {
    "whole": 0,
    "integer": 0,
    "dollar": 0,
    "ten": 1,
    "hundred": 2,
    "thousand": 3,
    "tenth": -1,
    "hundredth": -2,
    "cent": -2,
}
_DISOWNED = re.compile(r"\b(?:you (?:said|wrote|thought)|not|wrong|incorrect)\b|n't\b")


def find_false_rounding(sentence: str) -> str:
    """Return such a claim in one of the `plain_sentences`, or "". With no place named, any place will do."""
    for claim in () if sentence.endswith("?") else _CLAIM.finditer(sentence):
        exact, shown, name = Fraction(claim["exact"]), Fraction(claim["shown"]), claim["name"] or ""
        power = -int(claim["places"]) if claim["places"] else len(name) - 1 if name.isdigit() else _SIZES.get(name)
        sizes = [Fraction(10) ** n for n in (range(-15, 16) if power is None else (power,))]
        is_directed = claim["way"] in ("up", "down")
        is_near = any(shown % size == 0 and abs(exact - shown) <= (size if is_directed else size / 2) for size in sizes)
        is_turned = is_directed and shown != exact and (abs(shown) > abs(exact)) != (claim["way"] == "up")
        if (is_turned or not is_near) and not _DISOWNED.search(sentence):
            return claim[0]
    return ""
