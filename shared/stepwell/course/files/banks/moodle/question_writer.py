"""The writer of one item as the `<question>` that Moodle marks most nearly as Stepwell does."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement

from stepwell.course.files.banks.moodle.cloze import GAP_START, write_gap
from stepwell.course.files.banks.moodle.elements import NUMBER, LeftOutError, add_text, add_values, write_number
from stepwell.course.files.banks.moodle.questions import COMBINED_FEEDBACK, FILE_PREFIX, GRADING_TYPES
from stepwell.course.grading.algebra import strip_latex
from stepwell.course.grading.marking import FULL_FROM, with_key
from stepwell.course.grading.pieces import GAP, picked, picked_several
from stepwell.course.grading.quantities import read_quantity
from stepwell.course.items import (
    PLAIN,
    TRUE_FALSE,
    Comparison,
    Interaction,
    Item,
    Marking,
    ScoredAnswer,
    Scoring,
    Step,
    accepted_answers,
)
from stepwell.course.latex import FORMULA, latex_of
from stepwell.course.rich_text import html_of, replace_images

_GRADES = (0, *(n / 10 for n in range(1, 11)), *(1 / n for n in (3, 4, 6, 7, 8, 9, 20)), 2 / 3, 3 / 4, 5 / 6)
"""Moodle refuses to import any other share of full marks, except in a cloze."""
_IDNUMBER_LENGTH, _GROUPS = 100, 8
_NUMBER_AND_UNIT = re.compile(rf"({NUMBER.pattern})(?: (\D.*)|(%))?")
_LITERAL = "Moodle will accept only the key's own characters, and no other form of it, for"
_OWN_RULE = "Moodle will give part marks, and not all or nothing, for"


class QuestionWriter:
    """Writes an item. Afterwards `caveats` says where Moodle will treat it otherwise."""

    def __init__(self, item: Item, images: Mapping[str, bytes]) -> None:
        self._item, self._images = item, images
        self.caveats: list[str] = []

    def write(self) -> Element:
        """Return the question. Raise `LeftOutError` if Moodle has no type for it."""
        item, asked = self._item, with_key(self._item.question)
        marking = asked.marking
        if item.steps and not asked.answer:
            self.caveats.append("Moodle will ask as gaps, without their hints, the steps of")
            return self._listed_gaps(item.steps)
        if not asked.answer.strip():
            raise LeftOutError("no key")
        if marking.scoring is Scoring.ALL_OR_NOTHING and marking.parts:
            self.caveats.append(_OWN_RULE)
        if marking.interaction is Interaction.ORDERING:
            return self._ordering(asked)
        if marking.interaction is Interaction.MATCHING:
            return self._matching(marking.parts)
        if marking.interaction is Interaction.GAPS:
            return self._missing_words(marking.parts)
        answers = self._answers(asked)
        if not all(any(abs(abs(answer.score) - grade) < 1e-7 for grade in _GRADES) for answer in answers):
            return self._listed_gaps([replace(asked, text="")])
        return self._choice(asked, answers) if asked.choices else self._typed(answers)

    def write_description(self) -> Element:
        self.caveats.clear()
        item = self._item
        return self._start("description", self._paragraphs(item.text, *item.choices, *(one.text for one in item.steps)))

    def _paragraphs(self, *texts: str) -> str:
        given = [self._html(text) for text in texts if text]
        return given[0] if len(given) == 1 else "".join(f"<div>{html}</div>" for html in given)

    def _feedback(self, answer: ScoredAnswer, marking: Marking) -> str:
        """Return the answer's feedback with the marking's, for the types that have no place for the latter."""
        overall = (
            marking.if_right if answer.score == 1 else marking.if_partial if answer.score > 0 else marking.if_wrong
        )
        return self._paragraphs(answer.feedback, overall)

    def _html(self, text: str) -> str:
        """Return a text's HTML, with the formulas between dollar signs as Moodle shows them within a line."""
        html = replace_images(html_of(text, self._item), lambda name: f"{FILE_PREFIX}/{name}")
        if "<code" in html or "<pre" in html:
            return html
        return FORMULA.sub(lambda found: rf"\({latex_of(found)}\)" if found[0][0] == "$" else found[0], html)

    def _add(self, parent: Element, tag: str, html: str, **attributes: str) -> Element:
        element = add_text(parent, tag, html, "html", **attributes)
        for name in dict.fromkeys(re.findall(rf"{FILE_PREFIX}/([\w.]+)", html)):
            if name in self._images:
                file = SubElement(element, "file", name=name, path="/", encoding="base64")
                file.text = base64.b64encode(self._images[name]).decode()
        return element

    def _start(self, kind: str, html: str | None = None) -> Element:
        """Return a question with what all types have. Its text is the item's, unless `html` is given."""
        item, question = self._item, Element("question", type=kind)
        add_text(question, "name", item.id)
        self._add(question, "questiontext", self._html(item.text) if html is None else html)
        self._add(question, "generalfeedback", self._paragraphs(item.solution, item.credit))
        if is_in_doubt := any(step.doubt for step in (item.question, *(item.steps if item.is_multipart else ()))):
            self.caveats.append("Marked as hidden, with a key in doubt that needs checking in Moodle,")
        add_values(question, hidden=int(item.retired or is_in_doubt))
        add_values(question, idnumber=item.id if len(item.id) <= _IDNUMBER_LENGTH else "")
        for hint in item.hints:
            if isinstance(hint, str):
                self._add(question, "hint", self._html(hint))
        if item.concepts[1:]:
            tags = SubElement(question, "tags")
            for concept in item.concepts[1:]:
                add_text(tags, "tag", concept)
        if kind in ("multichoice", "matching", "ordering", "gapselect"):
            for name, tag in COMBINED_FEEDBACK.items():
                self._add(question, tag, self._html(getattr(item.marking, name)))
        elif kind == "cloze" and item.marking.parts and any(getattr(item.marking, name) for name in COMBINED_FEEDBACK):
            self.caveats.append("Moodle will not show the feedback for a right or a wrong reply to")
        return question

    def _add_answer(self, question: Element, answer: ScoredAnswer, *, is_rich: bool = False) -> Element:
        fraction = write_number(round(100 * answer.score, 5) + 0)
        if is_rich:
            element = self._add(question, "answer", self._html(answer.text), fraction=fraction)
        else:
            element = add_text(question, "answer", answer.text, "plain_text", fraction=fraction)
        self._add(element, "feedback", self._feedback(answer, PLAIN if is_rich else self._item.marking))
        return element

    def _answers(self, asked: Step) -> list[ScoredAnswer]:
        """Return a score for each choice, or else the typed answers as numbers or as patterns."""
        if asked.marking.interaction is Interaction.MULTIPLE:
            return _scores_of_several(asked)
        given = asked.marking.answers
        if not any(answer.score >= FULL_FROM for answer in given):
            given = (*given, ScoredAnswer(asked.answer))
        answers = [replace(answer, text=text) for answer in given for text in accepted_answers(answer.text)]
        if asked.choices:
            listed = {picked(answer.text, asked.choices): answer for answer in reversed(answers)}
            unlisted = ScoredAnswer("", 0.0)
            return [replace(listed.get(asked.choices.index(one), unlisted), text=one) for one in asked.choices]
        if asked.marking.if_wrong and all(answer.text != "*" for answer in answers):
            answers.append(ScoredAnswer("*", 0.0, comparison=Comparison.TEXT))
        numbers = [number for answer in answers if (number := _as_number(answer))]
        if len(numbers) == len(answers) and len(_units(numbers)) <= 1 and any(one.text != "*" for one in numbers):
            return numbers
        if any(answer.tolerance for answer in answers):
            raise LeftOutError("a tolerance beside other kinds of answer")
        if any(answer.comparison is Comparison.MEANING for answer in answers):
            self.caveats.append(_LITERAL)
        return [_as_pattern(answer) for answer in answers]

    def _choice(self, asked: Step, answers: Sequence[ScoredAnswer]) -> Element:
        is_single = asked.marking.interaction is Interaction.SINGLE
        is_true_false = is_single and asked.choices == TRUE_FALSE and {answer.score for answer in answers} == {0, 1}
        question = self._start("truefalse" if is_true_false else "multichoice")
        if is_true_false:
            answers = [replace(answer, text=answer.text.lower()) for answer in answers]
        else:
            add_values(question, single=str(is_single).lower(), shuffleanswers=int(asked.marking.shuffle))
            add_values(question, answernumbering="ABCD")
        if not is_single and asked.marking.scoring is Scoring.ALL_OR_NOTHING:
            self.caveats.append(_OWN_RULE)
        for answer in answers:
            self._add_answer(question, answer, is_rich=not is_true_false)
        return question

    def _typed(self, answers: Sequence[ScoredAnswer]) -> Element:
        if all(answer.tolerance is None for answer in answers):
            question = self._start("shortanswer")
            add_values(question, usecase=int(any(answer.comparison is Comparison.CASE for answer in answers)))
            for answer in answers:
                self._add_answer(question, answer)
            return question
        question = self._start("numerical")
        for answer in _without_units(answers):
            add_values(self._add_answer(question, answer), tolerance=answer.tolerance or 0)
        for unit in _units(answers):
            add_values(SubElement(SubElement(question, "units"), "unit"), multiplier=1, unit_name=unit)
        return question

    def _ordering(self, asked: Step) -> Element:
        question, keys = self._start("ordering"), accepted_answers(asked.answer)
        grading = next(name for name, scoring in GRADING_TYPES.items() if scoring is asked.marking.scoring)
        add_values(question, layouttype="VERTICAL", selecttype="ALL", selectcount=len(asked.choices))
        add_values(question, gradingtype=grading, showgrading="SHOW")
        # Without this, Moodle makes up hints that its database refuses, and imports nothing.
        add_values(question, shownumcorrect=1)
        if len(keys) > 1:
            self.caveats.append("Moodle will accept only the first right order of")
        for number, place in enumerate(picked_several(keys[0], asked.choices) or (), 1):
            self._add(question, "answer", self._html(asked.choices[place]), fraction=str(number))
        return question

    def _menu_keys(self, parts: Sequence[Step]) -> list[str] | None:
        """Return each part's right choice, if all are equal parts that a plain drop-down menu can ask."""
        keys = []
        for part in parts:
            answers = self._answers(part) if part.choices and part.marking.interaction is Interaction.SINGLE else []
            scored = [answer for answer in answers if answer.score or answer.feedback]
            is_plain = len(scored) == 1 and scored[0].score == 1 and not scored[0].feedback
            if not is_plain or part.marking.weight != parts[0].marking.weight or not self._fits_menu(part):
                return None
            keys.append(scored[0].text)
        return keys

    def _fits_menu(self, part: Step) -> bool:
        return not any(re.search(r"<|\\[(\[]", self._html(choice)) for choice in part.choices)

    def _matching(self, parts: Sequence[Step]) -> Element:
        keys = self._menu_keys(parts)
        if (
            not keys
            or len(parts) < 2
            or any(not one.text or set(one.choices) != set(parts[0].choices) for one in parts)
        ):
            return self._listed_gaps(parts)
        question = self._start("matching")
        add_values(question, shuffleanswers=int(self._item.marking.shuffle))
        spare = [("", choice) for choice in parts[0].choices if choice not in keys]
        for text, key in (*zip((part.text for part in parts), keys, strict=True), *spare):
            add_text(self._add(question, "subquestion", self._html(text)), "answer", self._html(key))
        return question

    def _missing_words(self, parts: Sequence[Step]) -> Element:
        html = self._html(self._item.text)
        if sorted(map(int, GAP.findall(html))) != list(range(1, len(parts) + 1)):
            raise LeftOutError("gaps that are not its parts")
        groups = list(dict.fromkeys(part.choices for part in parts))
        if not (keys := self._menu_keys(parts)) or len(groups) > _GROUPS:
            gaps = self._gaps(parts)
            return self._start("cloze", GAP.sub(lambda gap: gaps[int(gap[1]) - 1], _without_gaps(html)))
        options = [(choice, group) for group in groups for choice in group]
        numbers = [options.index((key, part.choices)) + 1 for key, part in zip(keys, parts, strict=True)]
        question = self._start("gapselect", GAP.sub(lambda gap: f"[[{numbers[int(gap[1]) - 1]}]]", html))
        add_values(question, shuffleanswers=int(self._item.marking.shuffle and parts[0].marking.shuffle))
        for choice, group in options:
            add_values(add_text(question, "selectoption", self._html(choice)), group=groups.index(group) + 1)
        return question

    def _listed_gaps(self, parts: Sequence[Step]) -> Element:
        """Return a cloze that has the item's text, and then each part's with a gap."""
        texts = [_without_gaps(self._html(text)) for text in (self._item.text, *(part.text for part in parts))]
        rows = (f"<div>{text} {gap}</div>" for text, gap in zip(texts, ("", *self._gaps(parts)), strict=True))
        return self._start("cloze", "".join(rows))

    def _gaps(self, parts: Sequence[Step]) -> list[str]:
        # A gap's weight is a whole number.
        weights = [part.marking.weight for part in parts]
        scale = next((n for n in range(1, 1000) if all(abs(n * one - round(n * one)) < 1e-6 for one in weights)), 1000)
        return [self._gap(with_key(part), round(scale * part.marking.weight)) for part in parts]

    def _gap(self, part: Step, weight: int) -> str:
        if part.marking.interaction not in (Interaction.SINGLE, Interaction.MULTIPLE) or not part.answer.strip():
            raise LeftOutError("a part that no gap can ask")
        answers, marking = self._answers(part), part.marking
        if part.choices:
            is_several = marking.interaction is Interaction.MULTIPLE
            kind = "MR" if is_several else "MC" if self._fits_menu(part) else "MCV"
            kind += "S" if marking.shuffle and self._item.marking.shuffle else ""
            answers = [replace(answer, text=self._html(answer.text)) for answer in answers]
            if is_several and marking.scoring is Scoring.ALL_OR_NOTHING:
                self.caveats.append(_OWN_RULE)
        elif all(answer.tolerance is None for answer in answers):
            kind = "SAC" if any(answer.comparison is Comparison.CASE for answer in answers) else "SA"
        else:
            kind = "NM"
            answers = [
                replace(answer, text=f"{answer.text}:{answer.tolerance}") if answer.tolerance else answer
                for answer in _without_units(answers)
            ]
        return write_gap(
            kind, weight, ((one.text, one.score, self._feedback(one, marking)) for one in answers if one.text)
        )


def _without_gaps(html: str) -> str:
    """Return HTML that looks the same, and in which Moodle finds no gap."""
    return re.sub(rf"(?={GAP_START.pattern}|\{{#\d)\{{", "&#123;", html)


def _scores_of_several(asked: Step) -> list[ScoredAnswer]:
    listed = {picked(answer.text, asked.choices): answer for answer in asked.marking.answers}
    answers = [replace(listed.get(n, ScoredAnswer("", 0.0)), text=text) for n, text in enumerate(asked.choices)]
    is_whole = asked.marking.scoring is Scoring.ALL_OR_NOTHING
    if (right := [place for place, answer in enumerate(answers) if answer.score > 0]) and not is_whole:
        return answers
    right = right or picked_several(accepted_answers(asked.answer)[0], asked.choices) or []
    share = 1 / max(len(right), 1)
    return [replace(one, score=share if n in right else -1.0 if is_whole else -share) for n, one in enumerate(answers)]


def _as_number(answer: ScoredAnswer) -> ScoredAnswer | None:
    """Return the answer as a decimal with a tolerance, and any unit after a space, or None if it is no such thing."""
    if answer.comparison is not Comparison.MEANING:
        return answer if answer.text == "*" else None
    text = strip_latex(answer.text).strip()
    if (quantity := read_quantity(text)) is None:
        return None
    if (found := _NUMBER_AND_UNIT.fullmatch(text)) and "," not in found[1] and (quantity.unit or text == found[1]):
        return replace(answer, text=" ".join(filter(None, found.groups())), tolerance=answer.tolerance or 0.0)
    if answer.tolerance is None and not re.fullmatch(r"-?[\d,.]+", text):
        return None
    return replace(answer, text=write_number(float(quantity.value)), tolerance=answer.tolerance or 0.0)


def _units(numbers: Sequence[ScoredAnswer]) -> set[str]:
    return {number.text.partition(" ")[2] for number in numbers} - {""}


def _without_units(numbers: Sequence[ScoredAnswer]) -> list[ScoredAnswer]:
    return list(dict.fromkeys(replace(number, text=number.text.partition(" ")[0]) for number in numbers))


def _as_pattern(answer: ScoredAnswer) -> ScoredAnswer:
    if answer.comparison is not Comparison.MEANING:
        return replace(answer, tolerance=None)
    text = (strip_latex(answer.text).strip() or answer.text).replace("*", "\\*")
    return replace(answer, text=text, tolerance=None, comparison=Comparison.TEXT)
