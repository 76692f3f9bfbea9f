"""A cache of LLM-written diagnostic questions, for concepts on which the bank has none left. Each is verified once."""

from collections.abc import Collection, Sequence
from functools import partial

from sqlalchemy import select

from stepwell.course.items import Step
from stepwell.llm import LlmCaller
from stepwell.runtime.db.formats import FORMAT
from stepwell.runtime.db.sql import AnyRow, insert_missing
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.tutoring.fact_check import find_false_question
from stepwell.tutoring.lesson import Lesson
from stepwell.tutoring.pelican.roles.expert_assistant_verifier import QuestionPipeline, question_flaw
from stepwell_tutor.serialization import STEP, digest, is_course_deleted
from stepwell_tutor.tables import questions

_MAX_PER_CONCEPT = 20


class CachedExaminer:
    """The examiner of one turn. `seen` has the digests of questions that the learner was asked in other dialogues."""

    def __init__(self, store: Store, course: str, seen: Collection[str]) -> None:
        self._store = store
        self._course = course
        self._seen = seen
        self._began = now()
        self._rows: Sequence[AnyRow] | None = None

    async def question(self, lesson: Lesson, concept: str, used: tuple[str, ...], caller: LlmCaller) -> Step | None:
        cached = [STEP.validate_json(row.question) for row in await self._cached(lesson) if row.concept == concept]
        for step in cached:
            # It was written for another problem, and may be too near this one.
            if digest(step.text) not in self._seen and not (
                question_flaw(step, lesson, used) or find_false_question(step)
            ):
                return step
        if not caller.enabled or len(cached) >= _MAX_PER_CONCEPT:
            return None
        written = await QuestionPipeline().question(lesson, concept, (*used, *(step.text for step in cached)), caller)
        if written and not find_false_question(written):
            await self._store.write(partial(self._save, concept, written))
        return written

    async def _cached(self, lesson: Lesson) -> Sequence[AnyRow]:
        if self._rows is None:
            c = questions.c
            ours = c.course == self._course, c.concept.in_(lesson.tree.concepts), c.format <= FORMAT
            query = select(c.concept, c.question).where(*ours).order_by(c.created, c.digest)
            self._rows = await self._store.read(lambda connection: connection.execute(query).all())
        return self._rows

    def _save(self, concept: str, step: Step, transaction: Transaction) -> None:
        if not is_course_deleted(transaction, self._course, self._began):
            key = {"course": self._course, "concept": concept, "digest": digest(step.text)}
            values = {"created": self._began, "format": FORMAT, "question": STEP.dump_json(step)}
            insert_missing(transaction.connection, questions, [{**key, **values}])
