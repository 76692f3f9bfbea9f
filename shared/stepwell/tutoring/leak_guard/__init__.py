"""The leak guard: whether a text gives a step's answer away. Start with `guard.py`.

It reads English, and digits in any language. It misses a paraphrase or a riddle.
"""

from stepwell.tutoring.leak_guard.guard import gives_away, states_answer

__all__ = ["gives_away", "states_answer"]
