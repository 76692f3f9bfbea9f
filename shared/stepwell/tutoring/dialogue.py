"""The state of a dialogue, and one turn of it. The state is stored as JSON, so its fields keep their names."""

from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum

from stepwell.course.grading.grader import Verdict
from stepwell.course.items import Step
from stepwell.tutoring.diagnosis import ConceptEvidence, ConceptTree, KnowledgeState, SlipGuess

_MAX_EXCHANGES, _MAX_TEXT = 4, 500


class ReplyType(StrEnum):
    """PELICAN's five types of learner reply."""

    RIGHT = "right"
    WRONG = "wrong"
    CONFUSED = "confused"
    STUCK = "stuck"
    OTHER = "other"


class Strategy(StrEnum):
    """PELICAN's ten tutoring strategies."""

    EXPLANATION = "explanation"
    SUGGESTION = "suggestion"
    CONFIRMATION = "confirmation"
    CORRECTION = "correction"
    OPEN_QUESTION = "open question"
    CLOSED_QUESTION = "closed question"
    SIMPLIFICATION = "simplification"
    DECOMPOSITION = "decomposition"
    ANALOGY = "analogy"
    OTHER = "other"


class Move(IntEnum):
    """What a turn does. The last is always FINISH, even where it shows the answer."""

    ASK = 1
    HINT = 2
    CLARIFY = 3
    REVEAL = 4
    FINISH = 5
    DIAGNOSE = 6
    SCAFFOLD = 7


@dataclass(frozen=True, slots=True)
class SideQuestion:
    """A question that is not a step: a diagnostic one, or a scaffold. `place` is its concept's index in the tree.

    `item` is its id if it is from the bank. With no `step.answer`, it is a language model's and cannot be graded.
    """

    step: Step
    place: int
    item: str = ""


@dataclass(frozen=True, slots=True)
class StepEffort:
    """What has happened on the open step.

    `wrong` are the different wrong answers, `aids` counts the authored hints and scaffolds gone through, and `helps`
    all turns of help, which were on the concepts `taught`. `said` has the latest pairs of the tutor's words and the
    learner's reply. `misses` counts replies to side questions that were not right, and `guess` is the first wrong one.
    """

    rounds: int = 0
    wrong: tuple[str, ...] = ()
    aids: int = 0
    helps: int = 0
    strategy: Strategy | None = None
    purpose: str = ""
    said: tuple[tuple[str, str], ...] = ()
    taught: tuple[int, ...] = ()
    misses: int = 0
    guess: str = ""

    def after(self, words: str, reply: str) -> "StepEffort":
        said = (*self.said, (words[-_MAX_TEXT:], reply[:_MAX_TEXT]))
        return replace(self, rounds=self.rounds + 1, said=said[-_MAX_EXCHANGES:])


@dataclass(frozen=True, slots=True)
class DialogueState:
    """How far a dialogue is. It holds answer keys, so the learner must not see it.

    `prior` and `evidence` give the knowledge state. `question` is open in place of the step, and has had `tries`.
    `missed` are the diagnosis's questions that the learner got wrong and has not gone back to, and `used` the texts of
    all that it asked. `rounds` counts replies since it ended. Of the steps, `unaided` were right at once with no help,
    `revealed` had their answer shown, and `marked` could be graded and were tried. `trusted` are the places of the
    concepts that the record showed mastered, and not due, at the start. `credit` adds up the partial scores of unaided
    first attempts. `keeps_order` leaves choices as authored, and is the default for a state that was stored without it.
    `told_final` says that the learner has heard that a reply to an earlier step was the problem's answer.
    """

    seed: int
    prior: tuple[float, ...]
    evidence: tuple[ConceptEvidence, ...] = ()
    diagnosing: bool = True
    question: SideQuestion | None = None
    tries: int = 0
    missed: tuple[SideQuestion, ...] = ()
    used: tuple[str, ...] = ()
    step: int = 0
    effort: StepEffort = StepEffort()
    text: str = ""
    rounds: int = 0
    unaided: int = 0
    revealed: int = 0
    marked: int = 0
    finished: bool = False
    solved: bool = False
    trusted: tuple[int, ...] = ()
    credit: float = 0.0
    keeps_order: bool = True
    told_final: bool = False

    def knowledge(self, tree: ConceptTree, noise: SlipGuess) -> KnowledgeState:
        return KnowledgeState.prior(tree, noise, self.prior, self.trusted).after(*self.evidence)


@dataclass(frozen=True, slots=True)
class DialogueMark:
    """A result for the learner's record. `step` counts from 1, and is 0 for a whole item.

    A letter in `reply` counts in the authored order, so shuffled choices are named by their text.
    """

    item: str
    step: int
    score: float
    assisted: bool = False
    reply: str = ""


@dataclass(frozen=True, slots=True)
class Turn:
    """One turn of the tutor. `text` is all that the learner reads, and `choices` are those of the open question.

    `reply_type` and `verdict` are of the reply that led to it, and the verdict is None where no answer was offered or
    none could be judged. `concept` is what the turn teaches or asks about. `by_model` says that a language model wrote
    the help, `slow` that it searched for the strategy, and `leaked` that its words told the answer and were dropped.
    `score` is the reply's share of full marks, and `written` has the model's own words in `text`. `untrue` says that
    words of the model's failed the fact check and were dropped.
    """

    move: Move
    text: str
    choices: tuple[str, ...] = ()
    reply_type: ReplyType | None = None
    verdict: Verdict | None = None
    strategy: Strategy | None = None
    purpose: str = ""
    concept: str = ""
    marks: tuple[DialogueMark, ...] = ()
    by_model: bool = False
    slow: bool = False
    leaked: bool = False
    score: float = 0.0
    written: tuple[str, ...] = ()
    untrue: bool = False
