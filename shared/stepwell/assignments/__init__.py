"""The rules of assignments. Times are Unix seconds, and a date that is not set is infinitely early or late.

`conditions.py` has a learner's dates and attempts, `scoring.py` makes scores and grades, and `review.py` says what a
learner may see when.
"""
