"""The three kinds of work that an assignment can set. Start with `kind.py`, their interface."""
