"""An item, which is one question of a course, with its steps and IRT parameters."""

from dataclasses import dataclass, replace
from enum import StrEnum

OR = " |or| "
"""Divides the answers in a key that accepts several. The first is the one that is shown."""
TRUE_FALSE = ("True", "False")
"""The choices of a true-or-false question."""


def accepted_answers(key: str) -> list[str]:
    """Return each answer that the key accepts."""
    return [answer for answer in key.split(OR) if answer.strip()] or [key]


@dataclass(frozen=True, slots=True)
class Threshold:
    """One level of partial credit: the probability of this score or more is `1 / (1 + exp(-a (theta - b)))`."""

    score: float
    b: float


@dataclass(frozen=True, slots=True)
class Parameters:
    """An item's IRT parameters, on the logistic metric: `P = c + (1 - c) / (1 + exp(-a (theta - b)))`.

    A graded item has `thresholds`, by rising score, and `c` = 0. Its `b` is that of the lowest score that counts as
    right, so that `a` and `b` give the probability of a right answer under every model.
    """

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    thresholds: tuple[Threshold, ...] = ()


class Interaction(StrEnum):
    """What a learner does to answer."""

    SINGLE = "single"
    """Picks one choice, or types one answer."""
    MULTIPLE = "multiple"
    """Picks any number of choices."""
    ORDERING = "ordering"
    """Puts all the choices in order."""
    MATCHING = "matching"
    """Picks a choice for each part's text."""
    GAPS = "gaps"
    """Answers a part for each of `[[1]]`, `[[2]]` and so on in the text."""


class Comparison(StrEnum):
    """How a typed reply is compared with an answer. In `TEXT` and `CASE`, `*` is any text, and `\\*` is a star."""

    MEANING = "meaning"
    """Any equivalent is the same answer, as `grader.grade` decides."""
    TEXT = "text"
    """The same characters, but for case and repeated spaces."""
    CASE = "case"
    """The same characters in the same case."""


class Scoring(StrEnum):
    """How a reply in several pieces earns partial credit. All but the first two are for ordering alone."""

    PARTIAL = "partial"
    """Each piece earns its share. In ordering, that is each choice that stands in its right place."""
    ALL_OR_NOTHING = "all_or_nothing"
    DISTANCE = "distance"
    """A choice earns less for each place that it is away from its own."""
    NEXT = "next"
    """Each choice but the last earns a share if the right one follows it."""
    NEXT_AND_LAST = "next_and_last"
    """As `NEXT`, and the last earns one for being last."""
    NEIGHBOURS = "neighbours"
    """Each choice earns a share for what precedes it, and one for what follows it."""
    PAIRS = "pairs"
    """Each pair of choices earns a share if it is in order."""
    LONGEST_SEQUENCE = "longest_sequence"
    """The most choices that are in order among themselves, if two or more."""
    LONGEST_RUN = "longest_run"
    """The most choices that are in order with none of the right order left out between them, if two or more."""


@dataclass(frozen=True, slots=True)
class ScoredAnswer:
    """A choice's text or a typed answer, with the share of full marks that it earns and its feedback.

    With a `tolerance`, `text` is a number, and any within that distance of it is the same answer. A score below 0
    takes marks from the other choices or gaps; a whole reply never earns less than 0.
    """

    text: str
    score: float = 1.0
    feedback: str = ""
    tolerance: float | None = None
    comparison: Comparison = Comparison.MEANING


@dataclass(frozen=True, slots=True)
class Marking:
    """How a question is answered and marked. The default is one reply, which is right if it equals the key.

    For one reply, the first of `answers` that it matches gives its score. For several choices, their scores add up;
    with no `answers`, each right choice adds an equal share and each wrong one takes a share away. `parts` are the
    gaps or the texts to match: each is a question with its own choices and key, and counts by its `weight`.
    `shuffle` lets a test change the order of the choices. The feedback is for a right, partly right or wrong reply.
    """

    interaction: Interaction = Interaction.SINGLE
    answers: tuple[ScoredAnswer, ...] = ()
    parts: "tuple[Step, ...]" = ()
    scoring: Scoring = Scoring.PARTIAL
    weight: float = 1.0
    shuffle: bool = True
    if_right: str = ""
    if_partial: str = ""
    if_wrong: str = ""

    def __bool__(self) -> bool:
        """Whether it differs from the default."""
        return self is not PLAIN and self != PLAIN


PLAIN = Marking()


@dataclass(frozen=True, slots=True)
class Step:
    """One sub-question on the way to an item's answer.

    Hints go from gentle to strong. One that is a step itself is a scaffold: a smaller question. With no `concepts`, it
    takes the item's. `doubt` says why its key cannot be trusted, and such a step never marks a learner down.
    """

    text: str
    answer: str
    choices: tuple[str, ...] = ()
    hints: "tuple[str | Step, ...]" = ()
    concepts: tuple[str, ...] = ()
    doubt: str = ""
    marking: Marking = PLAIN


@dataclass(frozen=True, slots=True)
class Item:
    """A question. Only the id is needed. With `choices`, `answer` is the right choice's text or letter.

    `hints` and `doubt` are as in a step. `credit` names its authors and licence, and is shown with it. An item with
    steps and no answer of its own is a problem in several parts. One that is `exam_only` is shown by tests alone.

    Whatever its `marking`, `answer` is a reply that earns full marks. Every text is plain. Where one has pictures,
    tables or emphasis, `html` pairs it with its HTML, in order of the plain texts.
    """

    id: str
    concepts: tuple[str, ...] = ()
    text: str = ""
    choices: tuple[str, ...] = ()
    answer: str = ""
    solution: str = ""
    steps: tuple[Step, ...] = ()
    hints: tuple[str | Step, ...] = ()
    parameters: Parameters | None = None
    retired: bool = False
    doubt: str = ""
    credit: str = ""
    lesson: str = ""
    exam_only: bool = False
    marking: Marking = PLAIN
    html: tuple[tuple[str, str], ...] = ()
    points: float = 0
    """What it is out of, on a platform that sends points without their maximum. 0 if unknown."""

    @property
    def has_content(self) -> bool:
        """Whether a learner can be shown the item and have a reply graded."""
        return bool(self.text and self.answer)

    @property
    def is_multipart(self) -> bool:
        return bool(self.steps) and not self.answer

    @property
    def can_be_asked(self) -> bool:
        """Whether a test or a path may ask it: it is not retired, and one reply to it can be fairly marked."""
        return not (self.retired or self.doubt or self.is_multipart)

    @property
    def question(self) -> Step:
        """The item's own question, as a `Step`."""
        return Step(self.text, self.answer, self.choices, self.hints, doubt=self.doubt, marking=self.marking)

    def with_question(self, question: Step) -> "Item":
        """Return the item with its own question replaced."""
        names = ("text", "answer", "choices", "hints", "doubt", "marking")
        return replace(self, **{name: getattr(question, name) for name in names})
