"""The problems that a learner is offered for tutoring, and their order."""

import re
from collections.abc import Sequence

from stepwell.course.content import GENERAL, Content
from stepwell.course.items import Item
from stepwell.course.log import RIGHT_FROM
from stepwell.measurement.course_model import CourseModel
from stepwell.tutoring.lesson import steps_of

_TITLE = re.compile(r"[A-Z][A-Za-z'-]*(?:[:,]? (?:[A-Z][A-Za-z'-]*|[a-z]{1,4}))*\n(?=[A-Z][a-z]+ .*[a-z]{3})")


def problems_by_concept(model: CourseModel) -> dict[str, list[Item]]:
    """Return each concept's items that can be tutored and are not kept for exams."""
    found: dict[str, list[Item]] = {}
    for item in filter(_is_offered, model.content.items):
        if item.id not in model.exam_items:
            for concept in item.concepts or (GENERAL,):
                found.setdefault(concept, []).append(item)
    return found


class ProblemSearch:
    """Finds a course's problems by the words in their texts, ids and concepts."""

    def __init__(self, model: CourseModel) -> None:
        offered = (item for item in model.content.items if _is_offered(item) and item.id not in model.exam_items)
        self._words = [
            (item, " ".join((item.id, item.text, problem_text(item), *item.concepts)).casefold()) for item in offered
        ]

    def find(self, search: str, concept: str = "") -> list[Item]:
        """Return the problems that hold every word of `search`, in any case, and are on the concept if one is named."""
        wanted = search.casefold().split()
        found = (item for item, words in self._words if all(word in words for word in wanted))
        return [item for item in found if not concept or concept in (item.concepts or (GENERAL,))]


def rank_problems(
    content: Content, recent: Sequence[tuple[str, float]], items: Sequence[Item] | None = None
) -> list[tuple[Item, bool]]:
    """Return `items`, each with whether it was missed: the latest missed first, then the unseen, then the solved.

    `recent` has the item and the score of a learner's responses, in order. With no `items`, it is the missed ones.
    """
    latest = {item: (-place, score) for place, (item, score) in enumerate(recent)}
    missed = {item: place for item, (place, score) in latest.items() if score < RIGHT_FROM}
    if items is None:
        index = content.item_index
        items = list(filter(_is_offered, (content.items[index[item]] for item in missed if item in index)))
    ranked = sorted(items, key=lambda item: (missed.get(item.id, 1), item.id in latest))
    return [(item, item.id in missed) for item in ranked]


def problem_text(item: Item) -> str:
    """Return the text that lists an item. One with no question of its own shows its first step."""
    text = item.text if item.has_content else f"{item.text}\n{steps_of(item)[0].text}".strip()
    return text if item.text in dict(item.html) else without_heading(text)


def without_heading(text: str) -> str:
    """Return a question without the heading that some banks give it: a first line in title case before a sentence."""
    return text[title.end() :] if (title := _TITLE.match(text)) else text


def _is_offered(item: Item) -> bool:
    is_sound = not (item.retired or item.doubt)
    return is_sound and (item.has_content or all(step.text and step.answer for step in steps_of(item)))
