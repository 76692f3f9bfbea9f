"""Assignments, each learner's attempts at them, and the grades that those make.

`editing.py` has the teacher's calls, and `learner_calls.py` the learner's. `lifecycle.py` starts, follows and ends an
attempt, whose test, path or dialogues `work/` looks after. `grading.py` stores every change with the grade it makes.
"""
