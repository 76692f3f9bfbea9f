"""classroom: classes, assignments and grades, and what is sent to platforms. Start with `service.py`.

Each package has its `tables.py`, and a `wiring.py` with its share of the service's calls, consumers and tasks.
"""
