"""Visits to the pages by people with no key, and sign-ins that have been ended."""
