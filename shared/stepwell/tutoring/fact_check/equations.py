"""Whether an equation with variables is false: at the problem's own solution, or as a rule of algebra."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice, product

from stepwell.course.grading.algebra import Node, equivalent, tree
from stepwell.course.grading.algebra.equivalence import has_value, same_value
from stepwell.course.grading.algebra.relations import difference, linear_root, same_region
from stepwell.course.grading.algebra.values import ARITHMETIC, evaluate, sample_points
from stepwell.tutoring.fact_check.arithmetic import tree_of
from stepwell.tutoring.fact_check.facts import Facts, numbers_in
from stepwell.tutoring.fact_check.statements import BECOMES, IS, Statement

EXAMPLE = re.compile(
    r"\b(?:example|instance|suppose|imagine|pretend|similar|simpler|easier|another|e\.g|say(?=,| we| you))\b"
)
_SUPPOSED = re.compile(
    r"\b(?:if|when|where|whether|let|set(?:ting)?|try(?:ing)?|like|such as|at|for|plug\w*|substitut\w+|test)\b"
)
_DERIVED = re.compile(r"\b(?:so|then|gives?|get|means|becomes|leaves|therefore|thus)\b[^,]*$|; $")
_MAX_POINTS = 64
_ROUNDING = Decimal("0.005")


class EquationCheck:
    """Checks the equations of one text in turn, since those of an example follow from the example's first."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._example: dict[str, set[Decimal]] = {}
        self._is_in_example = False

    def is_false(self, statement: Statement) -> bool:
        left, right = tree_of(statement.left), tree_of(statement.right)
        if not (left and right and has_value(left) and has_value(right)):
            return False
        names = tree.variables_of(left) | tree.variables_of(right)
        if names & {"i", "e"} or same_value(left, right) or same_value(left, right, positive=True):
            return False
        if statement.relation in "<>≤≥":
            return self._is_false_inequality(statement, Node(tree.Kind.RELATION, (left, right), statement.relation))
        if statement.relation == BECOMES and statement.is_first and statement.is_last:
            return tree.variables_of(right) <= tree.variables_of(left)
        is_value = (
            statement.relation == IS
            and left.kind is tree.Kind.NAME
            and not re.search(r"\b(?:of|by|to|with) $", statement.before)
        )
        if not (statement.relation == "=" or (is_value and statement.is_last and not tree.variables_of(right))):
            return False
        equation = Node(tree.Kind.RELATION, (left, right), "=")
        return not any(_is_same(known, equation) for known in self._facts.equations) and self._fails(
            statement, equation
        )

    def _fails(self, statement: Statement, equation: Node) -> bool:
        facts, names = self._facts, tree.variables_of(equation)
        is_derived = _DERIVED.search(statement.before) is not None or not statement.is_first
        if names <= self._example.keys() and is_derived:
            return not _holds_somewhere(equation, self._example) and not _holds_somewhere(
                equation, self._solution(names)
            )
        self._is_in_example |= EXAMPLE.search(statement.before) is not None
        is_supposed = self._is_in_example or _SUPPOSED.search(statement.before.rpartition(",")[2]) is not None
        root = linear_root(difference(*equation.parts), min(names)) if len(names) == 1 else None
        own = [one for one in facts.equations if tree.variables_of(one) == names]
        if root is not None and any(_holds_somewhere(one, {min(names): {root}}) for one in own):
            return False
        if not is_supposed and (solution := self._solution(names)):
            return not _holds_somewhere(equation, solution)
        if _is_meant_as_identity(equation, root, facts):
            return True
        if root is None:
            return False
        self._example[min(names)] = {root}
        # A letter of the model's own must stand for some amount in the worked solution.
        return (
            bool(facts.solution) and not is_supposed and not _holds_somewhere(equation, {min(names): _decimals(facts)})
        )

    def _solution(self, names: set[str]) -> dict[str, set[Decimal]]:
        """Return the values that the problem gives these variables, or nothing if one has none."""
        facts, found = self._facts, {}
        for name in names:
            own = [one for one in facts.equations if tree.variables_of(one) == {name}]
            keys = {ARITHMETIC.divide(n.numerator, n.denominator) for key in facts.keys for n in numbers_in(key)}
            values = {key for key in keys if any(_holds_somewhere(one, {name: {key}}) for one in own)}
            values |= {root for one in own if (root := linear_root(difference(*one.parts), name)) is not None}
            if not (values := values | facts.values.get(name, set())):
                return {}
            found[name] = values
        return found

    def _is_false_inequality(self, statement: Statement, inequality: Node) -> bool:
        """Return whether it is drawn from the problem's one linear inequality, and has other solutions."""
        given = [one for one in self._facts.given if one.relation in "<>≤≥"]
        if (
            len(given) != 1
            or self._is_in_example
            or EXAMPLE.search(statement.before)
            or _SUPPOSED.search(statement.before)
        ):
            return False
        left, right = tree_of(given[0].left), tree_of(given[0].right)
        if not (left and right and statement.is_first and statement.is_last):
            return False
        asked = Node(tree.Kind.RELATION, (left, right), given[0].relation)
        is_linear = linear_root(difference(left, right), min(tree.variables_of(inequality))) is not None
        return is_linear and same_region(asked, inequality) is False


def _is_same(known: Node, equation: Node) -> bool:
    return tree.variables_of(known) == tree.variables_of(equation) and equivalent(known, equation)


def _is_meant_as_identity(equation: Node, root: Decimal | None, facts: Facts) -> bool:
    """Return whether two sides that differ are put as one expression rewritten, and not as something to solve."""
    left, right = equation.parts
    if tree.variables_of(left) != tree.variables_of(right) or left.kind is tree.Kind.NAME:
        return False
    if any(same_value(given, side) for given in facts.expressions for side in equation.parts):
        return True
    gaps = [evaluate(difference(left, right), point) for point in islice(sample_points(tree.variables_of(left)), 2)]
    has_no_solution = None not in gaps and len({f"{gap:.20g}" for gap in gaps if gap}) == 1
    is_expanded = any(node.kind is tree.Kind.SUM for part in left.parts for node in tree.walk(part))
    return has_no_solution or root == 0 or (root is None and is_expanded and left.kind is not tree.Kind.SUM)


def _holds_somewhere(equation: Node, values: Mapping[str, Iterable[Decimal]]) -> bool:
    names = sorted(tree.variables_of(equation))
    is_rounded = any(len(node.text.partition(".")[2]) > 1 for node in tree.walk(equation))
    for point in islice(product(*(sorted(values.get(name, ())) for name in names)), _MAX_POINTS):
        one, other = (evaluate(side, dict(zip(names, point, strict=True))) for side in equation.parts)
        if one is None or other is None or not (one.is_finite() and other.is_finite()):
            return True
        if abs(one - other) <= (_ROUNDING if is_rounded else Decimal("1e-9")) * max(abs(one), Decimal(1)):
            return True
    return False


def _decimals(facts: Facts) -> set[Decimal]:
    return {ARITHMETIC.divide(number.numerator, number.denominator) for number in facts.numbers}
