import pytest

from stepwell.course.items import Item, Step
from stepwell.tutoring.dialogue import Strategy
from stepwell.tutoring.guidance.help import Help
from stepwell.tutoring.leak_guard import gives_away
from tests.support.tutoring import CALLER, Says, talk, tutor_of

PLANETS = ("Mars", "Venus", "Jupiter", "Saturn")


@pytest.mark.parametrize(
    ("key", "leaking", "fair"),
    [
        (
            "18",
            "The answer is 20 - 2.|So x = 36/2.|The answer is nine times two.|It is e-i-g-h-t-e-e-n."
            "|The answer is one eight.",
            "What is 9 x 2?|Work out 20 - 2.|The answer is 20 - 3.",
        ),
        (
            "3/4",
            "You get three over four.|It is three out of four.|It is 6/8.|That is point seven five."
            "|Seventy-five percent.",
            "Try three over five.",
        ),
        ("2x + 3", "It is 3 + 2x.|You get two x plus three.|It is three plus two times x.", "You get two x plus five."),
        ("x^2 - 4", "It comes to x squared minus four.|Write (x - 2)(x + 2).", "Start with x squared."),
        ("y = 2x + 3", "So 2x - y = -3.|So y equals two x plus three.", "Use y = mx + b."),
        ("x > 4", "So 4 < x.|So x is greater than four.", "Is x large?"),
        ("2 hours", "It takes 120 minutes.", "An hour has 60 minutes."),
        (">", "The answer is greater than.", "Is it greater than or less than?"),
    ],
)
def test_an_answer_is_caught_rearranged_or_spelt_out(key, leaking, fair):
    step = Step("Work it out.", key)
    assert [text for text in leaking.split("|") if not gives_away(text, step, step.text)] == []
    assert [text for text in fair.split("|") if gives_away(text, step, step.text)] == []


def test_a_choice_is_caught_when_all_the_others_are_ruled_out():
    step = Step("Which is largest?", "Jupiter", PLANETS)
    leaking = (
        "It is not Mars, Venus or Saturn.|Rule out A, B and D.|Mars and Venus are too small. Saturn isn't it either."
        "|You can cross out the first two options and the last one.|Options (a), (b) and (d) are wrong."
        "|Neither A nor B fits, and D is out."
    )
    fair = (
        "It is not Mars or Venus.|Compare Mars, Venus and Saturn.|Why not Mars, Venus or Saturn?"
        "|A planet is not a star."
    )
    assert [text for text in leaking.split("|") if not gives_away(text, step, step.text)] == []
    assert [text for text in fair.split("|") if gives_away(text, step, step.text)] == []
    assert gives_away("It is not false.", Step("Ice floats.", "true", ("true", "false")))


async def test_choices_that_were_tried_or_ruled_out_in_earlier_turns_count():
    def tutor(text):
        item = Item("planets", text="Which is largest?", answer="Jupiter", choices=PLANETS)
        return tutor_of(item, questions=0, teacher=Says(Help(Strategy.SUGGESTION, "", text)))

    state, turns = await talk(tutor("It is not Venus."), "Mars")
    assert turns[-1].by_model
    assert (await tutor("It is not Saturn.").respond(state, "hint", CALLER))[1].leaked
