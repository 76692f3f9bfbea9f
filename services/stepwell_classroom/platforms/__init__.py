"""Learning platforms, by LTI 1.3: their registrations, launches, class lists and gradebooks.

Start with `launch_servicer.py`, and `arrivals.py`, which says where a launch leads. Scores leave through `scores.py`.
"""
