"""What the form of an assignment offers: the bank's concepts and problems, and the class's groups and learners."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from stepwell.course.content import GENERAL
from stepwell.course.items import Item
from stepwell.course.names import searchable
from stepwell.limits import PAGE_SIZE
from stepwell.measurement.course_model import CourseModel
from stepwell.paths.goals import teachable_concepts
from stepwell.tutoring.problems import problem_text, problems_by_concept
from stepwell.v1.classes_pb2 import ListGroupsRequest, ListMembersRequest
from stepwell_gateway.console.page_context import PageContext

_LISTED_PROBLEMS = 30


@dataclass(frozen=True)
class ClassChoices:
    """`names` has the name to show for each learner's id. In a large class it is not `complete`."""

    groups: Sequence[str]
    names: dict[str, str]
    complete: bool


@dataclass(frozen=True)
class ProblemChoices:
    """The chosen problems, and the first of the others that a search finds, each with the text that lists it."""

    chosen: list[tuple[Item, str]]
    listed: list[tuple[Item, str]]
    found: int


async def class_choices(ctx: PageContext, term_id: str) -> ClassChoices:
    course = ctx.course.name
    groups, members = await asyncio.gather(
        ctx.client.list_groups(ListGroupsRequest(course=course, term_id=term_id)),
        ctx.client.list_members(ListMembersRequest(course=course, term_id=term_id, page_size=PAGE_SIZE)),
    )
    uses = Counter(member.name for member in members.members)
    names = {
        one.learner: f"{one.name} ({one.learner})" if one.name and uses[one.name] > 1 else one.name or one.learner
        for one in members.members
    }
    return ClassChoices(groups.groups, names, not members.next_page_token)


def concept_sizes(model: CourseModel, kind: str) -> dict[str, int]:
    """Return the concepts that a test or practice can be about, each with the number of its items."""
    usable = model.active if kind == "test" else model.for_practice
    items = [item for item, is_usable in zip(model.content.items, usable, strict=True) if is_usable]
    if kind == "test":
        items = [item for item in items if item.has_content] or items
    sizes = Counter(concept for item in items for concept in item.concepts or (GENERAL,))
    concepts = model.content.concepts if kind == "test" else teachable_concepts(model)
    return {concept: sizes[concept] for concept in concepts if sizes[concept]}


def problem_choices(model: CourseModel, chosen: Sequence[str], search: str) -> ProblemChoices:
    content, words = model.content, searchable(search).split()
    offered = {item.id: item for items in problems_by_concept(model).values() for item in items}
    theirs = [content.items[content.item_index[name]] for name in chosen if name in content.item_index]

    def matches(item: Item) -> bool:
        text = searchable(" ".join((item.id, problem_text(item), *item.concepts)).replace("_", " "))
        return all(word.replace("_", " ") in text for word in words)

    found = [item for name, item in offered.items() if name not in chosen and (not words or matches(item))]
    return ProblemChoices(_with_texts(theirs), _with_texts(found[:_LISTED_PROBLEMS]), len(found))


def _with_texts(items: Sequence[Item]) -> list[tuple[Item, str]]:
    return [(item, problem_text(item)) for item in items]
