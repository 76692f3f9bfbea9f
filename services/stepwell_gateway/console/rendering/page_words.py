"""Rewords the services' messages for a page, whose reader has no fields, flags or commands."""

import re
from collections.abc import Mapping
from types import MappingProxyType

from stepwell_gateway.console.rendering.upload_choices import with_choice_labels

NO_LABELS: Mapping[str, str] = MappingProxyType({})

_FIELDS = {
    "among_best": "number of best items to draw from",
    "ends_by": "closing time",
    "max_attempts": "number of attempts allowed",
    "max_exposure": "exposure ceiling",
    "max_items": "number of questions",
    "min_items": "least number of questions",
    "page_size": "size of a page",
    "pass_mark": "pass mark",
    "start_ability": "starting ability",
    "target_se": "target standard error",
    "test_length": "number of questions in a test",
    "time_limit_seconds": "time limit in seconds",
}
_OUT_OF_DATE = "That form is out of date. Open the page again, and send it from there."
# Each pattern with what a page says in its place. The earlier ones come first.
_PHRASES = {
    r"The request_id .*": _OUT_OF_DATE,
    r"The page_token .*": "This link to a later page is out of date. Open the list again from its first page.",
    r"\. Install it with: pip install .*": ", which this Stepwell lacks. Choose another, or ask its administrator.",
    r" Import it first\.": "",
    r" Make one with: stepwell keys create": " Ask its administrator to make one.",
    r" An administrator names its file in STEPWELL_\w+\.": " Ask the administrator of this Stepwell.",
    r"Set its STEPWELL_LLM_URL, or": "Ask the administrator to connect one, or",
    r"See whether Kafka is up, and: stepwell .*": "Ask the administrator of this Stepwell.",
    r"first remove it with `stepwell delete`": "first delete it, on its Overview page",
    r"or with `stepwell import`": "or ask the administrator to import it",
    r"use the console's Items page, or: stepwell reserve --undo": "use the Items page.",
    r"To fit it again: stepwell fit": "To fit it again, press “Fit again” on its Overview page.",
    r"To use a new model all the same: stepwell fit --force": "An administrator can use the new model all the same.",
    r", or use: stepwell fit --force": ".",
    r" To list every flaw: stepwell .*": " The Items page flags each such item.",
    r"If it is still the same question, import (?:again )?with --regrade ITEM\.": (
        "If only its key was wrong, correct that on the item's page."
    ),
    r"--column names the columns of a log, and no log was given\. .*": "Columns were chosen, but no log was given.",
    r"--repeats is .*": "Choose “Further attempts” or “The same responses”.",
    r"the file named by --bank": "an item bank",
    r"(?<=give it as )--bank|--bank FILE": "an item bank",
    r"with --prerequisites": "in a file of prerequisites",
    r"--column": "choice",
    r"Give --repeats": "Choose --repeats",
    r"(?:give|(?<=name, and )(?=-)) ?--repeats": "choose --repeats",
    r"--repeats new": "“Further attempts”",
    r"--repeats same": "“The same responses”",
    r"give --model graded": "choose the graded item model",
}
# A user's own words are quoted, and stay as they are.
_QUOTED = r"""(?P<quoted>(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_PATTERNS = [(re.compile(f"{_QUOTED}|{pattern}"), words) for pattern, words in _PHRASES.items()]
_NAME = re.compile(
    rf"{_QUOTED}|(?P<start>^|(?<=[.?] ))?(?P<article>\b(?:[Tt]he|[Ii]ts) )?\b(?P<name>[a-z]+(?:_[a-z]+)+)\b"
)


def in_page_words(message: str, labels: Mapping[str, str] = NO_LABELS) -> str:
    """Return a message or a note with a page's words in place of fields' names, flags and commands.

    `labels` has a form's own words for fields, such as `{"max_items": "length of the test"}`.
    """
    message = with_choice_labels(message)
    for pattern, words in _PATTERNS:
        message = _replace(pattern, words, message)
    known = {**_FIELDS, **labels}

    def named(found: re.Match[str]) -> str:
        if found["name"] not in known:
            return found[0]
        return (found["article"] or ("the " if found["start"] is None else "The ")) + known[found["name"]]

    return _NAME.sub(named, message)


def _replace(pattern: re.Pattern[str], words: str, message: str) -> str:
    return pattern.sub(lambda found: found["quoted"] or words, message)
