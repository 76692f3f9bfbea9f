import random
import re
from dataclasses import replace

import pytest

from stepwell.course.content import Content
from stepwell.course.files import write_bank
from stepwell.course.files.banks.reader import read_bank
from stepwell.course.grading.marking import mark, with_key
from stepwell.course.items import Comparison, Interaction, Item, Marking, Parameters, ScoredAnswer, Scoring, Step
from stepwell.course.rich_text import RichTexts
from stepwell.errors import InputError
from stepwell.sample.syllabus import sample_content
from tests.support.moodle_banks import picture, read_xml, scores, unpacked

WORDS = (
    "cat",
    "Cat",
    "3/4",
    "1,000",
    "2.5 m",
    "$$x^{2}$$",
    r"\(\{1\}\)",
    "a<b & c",
    "~#}=",
    "*",
    "]]>",
    "é\x0b",
    " a\r\n",
)
WORDS += ("{1:SA:=x}", "[[1]]", "top", "a//b/", "%5%", "a |or| b", "True", "0", "")
LETTERS = ("w", "x", "y", "z")
STEP = Step("Halve 4.", "2")
ITEM = Item(
    "i", ("sums", "easy"), "Add 2 and 3.", (), "5", "Count.", (STEP,), ("Try.", STEP), Parameters(b=1), lesson="1"
)


@pytest.fixture
def exported(tmp_path):
    def export(content, notes=None):
        write_bank(content, tmp_path / "bank.xml", notes)
        return (tmp_path / "bank.xml").read_bytes()

    return export


def random_bank(rng):
    images = {}

    def words():
        if rng.random() < 0.15:
            return rich.add(f'<b>{rng.random()}</b><img src="{rng.randrange(9)}">')
        return "".join(rng.choices(WORDS, k=rng.choice((1, 1, 3))))

    def some(make, least=0):
        return tuple(make() for _ in range(rng.randint(least, 3)))

    def step(kinds=tuple(Interaction)):
        kind, text = rng.choice(kinds), words()
        parts = some(lambda: step([Interaction.SINGLE]), 1) if kind in (Interaction.MATCHING, Interaction.GAPS) else ()
        text += "".join(f" [[{n + 1}]]" for n in range(len(parts))) if kind is Interaction.GAPS else ""
        choices = () if parts else some(words, 0 if kind is Interaction.SINGLE else 2)

        def scored():
            score, tolerance = rng.choice((1, 1, 0.5, 0.37, 0, -0.25)), rng.choice((None, None, None, 0.5))
            return ScoredAnswer(rng.choice(choices or WORDS), score, words(), tolerance, rng.choice(list(Comparison)))

        scoring = rng.choice(list(Scoring)[: None if kind is Interaction.ORDERING else 2])
        marking = Marking(kind, () if parts else some(scored), parts, scoring, rng.choice((1, 0.5)), rng.random() < 0.5)
        key = rng.choice(choices or WORDS) if kind is Interaction.SINGLE else ""
        return with_key(Step(text, key, choices, some(words), marking=replace(marking, if_wrong=words())))

    items = []
    for number in range(25):
        rich = RichTexts(lambda name: picture(int(name)))
        rare = {name: rng.choice(WORDS) for name in ("doubt", "credit", "lesson") if rng.random() < 0.2}
        rare |= {name: rng.random() < 0.2 for name in ("retired", "exam_only")}
        item = Item(f"{rng.choice(WORDS)}{number}", some(lambda: rng.choice(WORDS[:-1])), words(), solution=words())
        item = item.with_question(step()) if rng.random() < 0.8 else item
        parameters = rng.choice((None, Parameters(rng.random(), rng.gauss())))
        more = {"steps": some(step), "hints": (*item.hints, *some(step)), "parameters": parameters}
        items.append(rich.finish(replace(item, **more, **rare)))
        images |= rich.images
    return Content(tuple(items), (("cat", "top"),), images)


@pytest.mark.parametrize("seed", range(8))
def test_any_bank_comes_back_the_same(exported, seed):
    bank = random_bank(random.Random(seed))
    assert read_xml(exported(bank))[0] == bank


def test_the_sample_course_comes_back_the_same_with_notes_on_what_moodle_will_not_use(exported):
    notes = []
    assert read_xml(exported(sample_content(), notes)) == (sample_content(), [])
    assert all(any(part in note for note in notes) for part in ("steps", "prerequisites", "own characters"))


def test_oatutor_comes_back_the_same(exported, oatutor):
    bank = replace(oatutor, items=oatutor.items[::10])
    assert read_xml(exported(bank)) == (bank, [])


@pytest.mark.parametrize("name", ["moodle-xml", "gift", "qti"])
def test_the_public_samples_come_back_the_same(exported, data, tmp_path, name):
    count = 0
    for path in unpacked(data, name, tmp_path / name):
        try:
            bank = read_bank(path, []) if path.suffix in (".xml", ".gift", ".zip") else Content()
        except InputError:
            continue  # It has only questions that are left out, or is one part of a package.
        assert read_xml(exported(bank))[0] == bank, path
        count += len(bank.items)
    assert count > 20


def marked(kind=Interaction.SINGLE, *answers, text="Which?", key="", choices=(), **marking):
    return Item("i", text=text, answer=key, choices=choices, marking=Marking(kind, answers, **marking))


MENUS = (Step("First", "x", LETTERS), Step("Second", "y", LETTERS))
TYPED = Step("", "", marking=Marking(answers=(ScoredAnswer(r"\{a~#&\}", 1, "#}", None, Comparison.CASE),), weight=0.5))


@pytest.mark.parametrize(
    ("item", "kind", "replies"),
    [
        (marked(key="B", choices=LETTERS), "multichoice", ["x", "y"]),
        (marked(key="False", choices=("True", "False")), "truefalse", ["True", "False"]),
        (marked(key="$$1,000$$ |or| 2.5"), "numerical", ["1000", "2.5", "1"]),
        (marked(key="big*cat |or| lion"), "shortanswer", ["big*cat", "Lion", "big fat cat"]),
        (marked(Interaction.SINGLE, ScoredAnswer("5 m", tolerance=1)), "numerical", ["6", "550 cm", "7"]),
        (marked(Interaction.SINGLE, ScoredAnswer("x", 0.37), key="y", choices=LETTERS), "cloze", ["x", "y", "z"]),
        (marked(Interaction.MULTIPLE, key="w | x | y", choices=LETTERS), "multichoice", ["w", "w | x | z"]),
        (marked(Interaction.ORDERING, choices=LETTERS, scoring=Scoring.PAIRS), "ordering", ["x | w | y | z"]),
        (marked(Interaction.MATCHING, parts=MENUS), "matching", ["x | y", "z | y"]),
        (marked(Interaction.GAPS, text="[[1]] [[2]]", parts=MENUS), "gapselect", ["x | y", "x | w"]),
        (
            marked(Interaction.GAPS, text="{1:SA:=b} [[1]] [[2]]", parts=(TYPED, STEP)),
            "cloze",
            [r"\{a~#&\} | 3", "a | 2"],
        ),
    ],
)
def test_moodles_own_elements_mark_as_the_item_does(exported, item, kind, replies):
    item = item.with_question(with_key(item.question))
    data = re.sub(b"<stepwell>.*</stepwell>", b"", exported(Content((item,))))
    [native] = read_xml(data)[0].items
    assert f'type="{kind}"'.encode() in data
    assert scores(native, *replies) == scores(item, *replies)


def test_an_ordering_has_the_element_without_which_moodle_imports_nothing(exported):
    item = marked(Interaction.ORDERING, choices=LETTERS)
    assert b"<shownumcorrect>1<" in exported(Content((item.with_question(with_key(item.question)),)))


def test_moodle_gets_the_credit_and_the_feedback_on_a_typed_reply(exported):
    item = replace(marked(key="4", if_right="Yes.", if_wrong="No."), credit="CC BY")
    [native] = read_xml(re.sub(b"<stepwell>.*</stepwell>", b"", exported(Content((item,)))))[0].items
    assert [mark(native.question, reply).feedback for reply in "45"] == [("Yes.",), ("No.",)]
    assert native.solution == "CC BY"


def test_moodle_gets_the_steps_of_a_problem_as_gaps_with_its_pictures(exported):
    rich = RichTexts(lambda _: picture(1))
    item = rich.finish(Item("i", ("A / B/C", "D"), rich.add('See <img src="a">'), steps=(STEP, MENUS[0])))
    data = re.sub(b"<stepwell>.*</stepwell>", b"", exported(Content((item,), images=rich.images)))
    bank, _ = read_xml(data)
    assert b"$course$/top/A/B//C" in data
    assert bank.images == rich.images
    assert (bank.items[0].concepts, bank.items[0].answer) == (item.concepts, "2 | x")


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (b"Add 2 and 3.", b"Add 1 and 4.", {"text": "Add 1 and 4.", "steps": ()}),
        (b"Count.", b"Count on.", {"solution": "Count on."}),
        (b"<text>Try.", b"<text>Think.", {"hints": ("Think.",)}),
        (b"top/sums", b"top/adding", {"concepts": ("adding", "easy")}),
        (b"<hidden>0", b"<hidden>1", {"retired": True}),
        (b"<idnumber>i", b"<idnumber>j", {"id": "j"}),
        (b"\n", b"\r\n\t", {}),
    ],
)
def test_an_edit_wins_and_the_rest_stays(exported, old, new, changes):
    bank, notes = read_xml(exported(Content((ITEM,))).replace(old, new))
    assert bank.items == (replace(ITEM, **changes),)
    assert len(notes) == len(changes.keys() & {"steps", "hints"})


def test_an_edited_key_wins(exported):
    [item] = read_xml(exported(Content((ITEM,))).replace(b"<text>5<", b"<text>6<"))[0].items
    assert scores(item, "6", "5") == [1, 0]
    assert (item.steps, item.parameters) == ((), ITEM.parameters)


@pytest.mark.parametrize(("old", "new"), [(b'"format": 1', b'"format": 2'), (b'"b": 1', b'"c": 7'), (b"{", b"")])
def test_extras_that_cannot_be_read_are_not_passed_over(exported, old, new):
    bank, [note] = read_xml(exported(Content((ITEM,))).replace(old, new))
    assert not bank.items
    assert "damaged, or from a later release" in note


def test_html_among_the_extras_is_cleaned(exported):
    item = replace(ITEM, html=((STEP.text, "<b onclick='x()'>Halve</b> 4.<script>x()</script>"),))
    assert read_xml(exported(Content((item,))))[0].items[0].html == ((STEP.text, "<strong>Halve</strong> 4."),)
