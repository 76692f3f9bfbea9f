"""Tutoring dialogues, after PELICAN. Start with `tutor.py`, and `dialogue.py` for its state.

A dialogue has two stages, `diagnosis/` and `guidance/`. `leak_guard/` keeps answers from the learner, and
`fact_check/` a model's falsehoods. `pelican/` has all that uses an LLM, and `marking.py` says what goes on the record.
"""

from stepwell.tutoring.diagnosis.questions import BankQuestions
from stepwell.tutoring.lesson import Lesson, steps_of
from stepwell.tutoring.tutor import Tutor

__all__ = ["BankQuestions", "Lesson", "Tutor", "steps_of"]
