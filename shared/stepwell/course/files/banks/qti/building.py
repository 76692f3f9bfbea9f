"""A draft as an item: with plain texts, numbered gaps, and scores that are shares of full marks."""

import re
from dataclasses import replace

from stepwell.course.files.banks.qti.draft import NO_KEY, Answer, Draft, Field, Kind, LeftOut, gap
from stepwell.course.grading.marking import with_key
from stepwell.course.items import Interaction, Item, Marking, ScoredAnswer, Scoring, Step
from stepwell.course.rich_text import RichTexts

_INTERACTIONS = {Kind.SEVERAL: Interaction.MULTIPLE, Kind.ORDER: Interaction.ORDERING}
_GAP = re.compile("\0([^\0]*)\0")
_APART = re.compile(r"<div>\0[^\0]*\0</div>|\0[^\0]*\0\s*$")
"""A gap that is in no sentence."""
_BLANK = "_____"


def build_item(draft: Draft, texts: RichTexts) -> Item:
    """Return the item, with no id. What had to be changed is added to `draft.changes`."""
    fields = draft.fields
    is_matching = all(one.kind is Kind.ONE and gap(one.name) not in draft.text for one in fields) and len(fields) > 1
    if is_matching and (labelled := [one for one in fields if texts.add(one.label)]):
        fields = [one for one in labelled if any(answer.points for answer in one.answers)]
        if len(fields) < len(draft.fields):
            draft.changes.append("Dropped a row that is blank or has no match from")
        question = _in_parts(draft.text, Interaction.MATCHING, fields, draft, texts)
    elif len(fields) == 1:
        text = _GAP.sub(_BLANK, _APART.sub("", draft.text)) + fields[0].label
        question = _field_question(replace(fields[0], label=text), draft, texts)
        question = replace(question, marking=replace(question.marking, weight=1.0))
    else:
        text, fields = _number_gaps(draft.text, fields)
        question = _in_parts(text, Interaction.GAPS, fields, draft, texts)
    if not question.text:
        raise LeftOut("it has no text")
    marking = replace(
        question.marking,
        if_right=texts.add(draft.if_right),
        if_partial=texts.add(draft.if_partial),
        if_wrong=texts.add(draft.if_wrong),
    )
    question = with_key(replace(question, marking=marking))
    item = Item(
        "",
        text=question.text,
        choices=question.choices,
        answer=question.answer,
        solution=texts.add(draft.solution),
        hints=tuple(filter(None, map(texts.add, draft.hints))),
        marking=question.marking,
        points=draft.points,
    )
    return texts.finish(item)


def _number_gaps(text: str, fields: list[Field]) -> tuple[str, list[Field]]:
    """Return the text with `[[1]]` and so on, and the fields in that order."""
    text += "".join(f"<div>{one.label} {gap(one.name)}</div>" for one in fields if gap(one.name) not in text)
    waiting = {one.name: replace(one, label="") for one in fields}
    if len(waiting) < len(fields):
        raise LeftOut("two of its gaps have one name")
    placed: list[Field] = []

    def place(found: re.Match[str]) -> str:
        if found[1] not in waiting:
            return _BLANK
        placed.append(waiting.pop(found[1]))
        return f"[[{len(placed)}]]"

    return _GAP.sub(place, text), placed


def _in_parts(text: str, interaction: Interaction, fields: list[Field], draft: Draft, texts: RichTexts) -> Step:
    if not fields:
        raise LeftOut(NO_KEY)
    parts = [_field_question(one, draft, texts) for one in fields]
    if len({part.marking.weight for part in parts}) == 1:
        parts = [replace(part, marking=replace(part.marking, weight=1.0)) for part in parts]
    scoring = Scoring.ALL_OR_NOTHING if draft.all_or_nothing else Scoring.PARTIAL
    shuffle = any(part.marking.shuffle for part in parts)
    return Step(texts.add(text), "", marking=Marking(interaction, (), tuple(parts), scoring, shuffle=shuffle))


def _field_question(field: Field, draft: Draft, texts: RichTexts) -> Step:
    is_typed = field.kind is Kind.TYPED
    answers = [one for one in field.answers if one.text] if is_typed else _choices(field, draft, texts)
    if not (full := replace(field, answers=answers).full_marks):
        raise LeftOut(NO_KEY if len(draft.fields) == 1 else "a part of it has no right answer")
    scored = tuple(
        ScoredAnswer(
            one.text, max(-1, min(1, one.points / full)), texts.add(one.feedback), one.tolerance, one.comparison
        )
        for one in answers
    )
    choices = () if is_typed else tuple(answer.text for answer in answers)
    is_true_or_false = {choice.casefold() for choice in choices} == {"true", "false"}
    is_whole = field.kind in _INTERACTIONS and (field.all_or_nothing or draft.all_or_nothing)
    marking = Marking(
        _INTERACTIONS.get(field.kind, Interaction.SINGLE),
        () if field.kind is Kind.ORDER else tuple(one for one in scored if one.score or one.feedback or is_typed),
        scoring=Scoring.ALL_OR_NOTHING if is_whole else Scoring.PARTIAL,
        weight=full,
        if_wrong=texts.add(field.if_wrong),
        shuffle=is_typed or field.kind is Kind.ORDER or (field.shuffle and not is_true_or_false),
    )
    return Step(texts.add(field.label), "", choices, marking=marking)


def _choices(field: Field, draft: Draft, texts: RichTexts) -> list[Answer]:
    """Return the choices with plain texts. Blank ones go, and of those that look alike the best one stays."""
    choices = [replace(answer, text=texts.add(answer.text)) for answer in field.answers]
    if any(not answer.text and answer.points > 0 for answer in choices):
        raise LeftOut("its right choice is blank")
    if field.kind is Kind.ORDER:
        return choices
    kept: dict[str, Answer] = {}
    for answer in (answer for answer in choices if answer.text):
        first = kept.setdefault(answer.text, answer)
        if first.points != answer.points and len(draft.fields) == 1:
            draft.changes.append("Joined choices that look alike, and kept the higher score, in")
        kept[answer.text] = max(first, answer, key=lambda one: one.points)
    return list(kept.values())
