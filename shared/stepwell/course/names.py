"""Searching and sorting people's names and ids as a reader would, whatever their case and accents."""

import re
from unicodedata import combining, normalize

_NUMBER = re.compile(r"0*([0-9]+)")
_SORTED_CHARACTERS = 60
# Unicode does not split these into a letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})  # noqa: RUF001


def searchable(text: str) -> str:
    """Return the text in small letters with no accents, so that "jose" is a part of "José"."""
    letters = normalize("NFKD", normalize("NFKD", text).casefold()).translate(_PLAIN_LETTERS)
    return normalize("NFC", "".join(letter for letter in letters if not combining(letter)))


def sort_key(name: str) -> str:
    """Return a short text by whose bytes names sort alphabetically, with "s9" before "s10"."""
    numbered = _NUMBER.sub(lambda number: f"{min(len(number[1]), 99):02}{number[1]}", searchable(name))
    return numbered[:_SORTED_CHARACTERS]
