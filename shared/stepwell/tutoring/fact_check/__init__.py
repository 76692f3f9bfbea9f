"""The fact check: whether a model's words hold a falsehood that code can prove. Start with `check.py`.

It reads English, and symbols in any language. Maths is parsed by the grader's algebra, and never run as code.
"""

from stepwell.tutoring.fact_check.check import find_false_question, find_falsehood
from stepwell.tutoring.fact_check.facts import Facts

__all__ = ["Facts", "find_false_question", "find_falsehood"]
