"""Reading a list of learners as people paste it. Start with `reader`."""
