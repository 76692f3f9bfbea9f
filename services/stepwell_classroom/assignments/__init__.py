"""Assignments, each learner's attempts at them, and the grades that those make."""
