"""The routes of the learner's pages."""
