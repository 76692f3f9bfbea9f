"""Reading a list of learners as people paste or save it. Start with `reader`."""
