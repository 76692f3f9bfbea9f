"""Sends grades to the gradebooks of platforms."""

from collections.abc import Sequence

from stepwell.runtime.db.store import Transaction
from stepwell.v1.assignments_pb2 import Assignment, Grade


def queue_scores(transaction: Transaction, assignment: Assignment, grades: Sequence[Grade]) -> None:
    """Queues each grade for the platform's course that the assignment's term is tied to, if there is one."""
