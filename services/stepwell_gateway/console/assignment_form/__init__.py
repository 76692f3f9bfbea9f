"""The form of an assignment. `fields.py` reads and fills its fields, and `choices.py` its lists."""
