"""What is known of a problem and of the learner's last reply, against which a model's words are checked."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from stepwell.course.grading.algebra import Node, find_maths, tree
from stepwell.course.grading.algebra.values import evaluate
from stepwell.course.grading.replies import normalize_text
from stepwell.course.items import Step
from stepwell.tutoring.fact_check.arithmetic import tree_of
from stepwell.tutoring.fact_check.statements import Statement, find_statements
from stepwell.tutoring.leak_guard.keys import right_answers
from stepwell.tutoring.leak_guard.number_parser import number_mentions
from stepwell.tutoring.leak_guard.prose import normalize

_MAX_READ, _MAX_EQUATIONS = 5000, 40


@dataclass(frozen=True)
class Facts:
    """A `problem`, its worked `solution`, and its `steps` with their keys, of which the one at `place` is open.

    `is_right` says whether the learner's last reply was, and is None where it was no answer. `is_unsure` marks an
    answer that code could not judge. `wrong` are the learner's wrong answers to the open step.
    """

    problem: str = ""
    solution: str = ""
    steps: tuple[Step, ...] = ()
    place: int = 0
    is_right: bool | None = None
    is_unsure: bool = False
    wrong: tuple[str, ...] = ()

    @cached_property
    def keys(self) -> list[str]:
        return [key for step in self.steps if step.answer and not step.doubt for key in right_answers(step)]

    @cached_property
    def numbers(self) -> set[Fraction]:
        """Every number of the problem, its solution and its keys."""
        return {value for text in (self.problem, self.solution, *self.keys) for value in numbers_in(text)}

    @cached_property
    def given(self) -> list[Statement]:
        """What the problem itself states, which may be false on purpose."""
        return list(find_statements(self.problem[:_MAX_READ]))[:_MAX_EQUATIONS]

    @cached_property
    def expressions(self) -> list[Node]:
        """The problem's expressions that stand in no equation, such as one to be simplified."""
        found = find_maths(normalize_text(self.problem[:_MAX_READ]))[:_MAX_EQUATIONS]
        return [node for node in found if tree.is_expression(node) and node.parts]

    @cached_property
    def equations(self) -> list[Node]:
        """The equations with variables in the problem, its solution and its keys."""
        worked = list(find_statements("\n".join([*self.keys, self.solution])[:_MAX_READ]))[:_MAX_EQUATIONS]
        pairs = ((tree_of(one.left), tree_of(one.right)) for one in (*self.given, *worked) if one.relation == "=")
        nodes = (Node(tree.Kind.RELATION, (left, right), "=") for left, right in pairs if left and right)
        return [node for node in nodes if tree.variables_of(node)]

    @cached_property
    def values(self) -> dict[str, set[Decimal]]:
        """The values that each variable is given, by the problem, its solution or a key."""
        found: dict[str, set[Decimal]] = {}
        for equation in self.equations:
            if (named := tree.assignment(equation)) and (value := evaluate(named[1])) is not None:
                found.setdefault(named[0], set()).add(value)
        return found


def numbers_in(text: str) -> set[Fraction]:
    return {value for mention in number_mentions(normalize(text[:_MAX_READ])) for value in mention.values}
