"""Rescoring finished tests. `queue` notes the corrections, `jobs` works them off, and `marks` changes one test."""
