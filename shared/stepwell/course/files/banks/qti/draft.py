"""A question as either version of QTI states it: with HTML for its texts, and in its own points."""

from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from enum import Enum, auto

from stepwell.course.items import Comparison
from stepwell.course.wording import quote_text

ESSAY, UPLOAD, HOT_SPOT = "an essay needs a person to mark it", "it asks for a file", "it is answered on a picture"
PATTERN, MEDIA = "a regular expression marks it", "it needs sound or video"
RANDOM = "its values are drawn at random, and the file has no set of them"
NO_KEY, NO_QUESTION = "no answer earns marks", "it is a text with no question"
OWN_RULES = "it has scoring rules of its own that Stepwell cannot follow"
MALFORMED = "its scoring rules are malformed"
OPEN_RANGE = "its range of right numbers has no end"
PICK_LIMIT = "it limits the number of picks, and without that limit picking all would earn full marks"


class LeftOut(Exception):
    """The question cannot be marked as its platform would. The message says why."""


class Kind(Enum):
    ONE = auto()
    SEVERAL = auto()
    ORDER = auto()
    TYPED = auto()


@dataclass
class Answer:
    """A choice, whose `text` is HTML, or a typed answer, whose `text` is as in `ScoredAnswer`."""

    text: str
    points: float = 0.0
    feedback: str = ""
    tolerance: float | None = None
    comparison: Comparison = Comparison.MEANING
    name: str = ""


@dataclass
class Field:
    """One place to answer. An ordering has its choices in the right order. `most` caps the points of several."""

    name: str
    kind: Kind
    answers: list[Answer] = field(default_factory=list)
    label: str = ""
    shuffle: bool = True
    all_or_nothing: bool = False
    most: float | None = None
    if_wrong: str = ""

    @property
    def full_marks(self) -> float:
        earned = [answer.points for answer in self.answers if answer.points > 0]
        if self.kind in (Kind.ONE, Kind.TYPED):
            return max(earned, default=0.0)
        return min(sum(earned), self.most or sum(earned))


@dataclass
class Draft:
    """The fields' points add up. Each field has its `gap` in the text, or else a label, or stands at the end.

    `changes` says how the question differs from its source, in words that lead up to a count of questions.
    """

    text: str
    fields: list[Field]
    all_or_nothing: bool = False
    solution: str = ""
    hints: list[str] = field(default_factory=list)
    if_right: str = ""
    if_partial: str = ""
    if_wrong: str = ""
    changes: list[str] = field(default_factory=list)
    points: float = 0
    """The SCORE of a right answer, where that is known and is not 1."""


def gap(name: str) -> str:
    """Return what holds a field's place in the text. No XML can contain it."""
    return f"\0{name}\0"


def number(text: str | None) -> Decimal:
    written = (text or "").strip()
    try:
        value = Decimal(written.replace("*10^", "e").replace("\N{MINUS SIGN}", "-"))
    except InvalidOperation:
        value = Decimal("NaN")
    if not value.is_finite() or abs(value.adjusted()) > 300:
        raise LeftOut(f"{quote_text(written)} stands where a number should")
    return value


def text_answer(text: str, *, case: bool, anywhere: bool = False) -> Answer:
    """Return an answer that a reply must equal, or with `anywhere` contain."""
    literal = " ".join(text.split()).replace("*", r"\*")
    return Answer(f"*{literal}*" if anywhere else literal, comparison=Comparison.CASE if case else Comparison.TEXT)


def number_answer(low: Decimal, high: Decimal, points: float = 0.0, feedback: str = "") -> Answer:
    """Return the answer that any number from `low` to `high` matches."""
    centre = ((low + high) / 2).normalize()
    written = format(centre, "f" if abs(centre.adjusted()) < 16 else "e")
    return Answer(written, points, feedback, float(abs(high - low) / 2))
