from dataclasses import replace

import pytest

from stepwell.course.items import Item, Step
from stepwell.tutoring import phrases
from stepwell.tutoring.reply_types import classify_reply
from tests.support.tutoring import marks_of, talk, tutor_of

TRIP = "Ann walks 100 m each minute. How many minutes does she take to walk 200 m?"
STEPS = (Step("How much is taken off?", "12", hints=("Use 0.15.",)), Step("What is the new price?", "68"))
COAT = Item("coat", ("discounts",), "A coat costs $80, and is 15% off. What is its price?", answer="68", steps=STEPS)
REMARKS = (
    "I have 2 minutes left|is this question 3?|this is question 2|I only have 2 minutes|my sister is 2"
    "|I am 2 years old|the bell rings in 2 minutes|I have 2 cats|give me 2 minutes|brb 2 mins|I'm on page 2"
    "|class ends at 2|we have lunch at 2 pm|I have 2 more questions to go|my battery is at 2|I'm in grade 2"
    "|sorry, I have to leave in 2 minutes|my mum wants me in 2 minutes"
)
ATTEMPTS = (
    "2|I think it is 2|2 minutes|it takes 2 minutes|She takes 2 minutes|I got 2|my answer is 2|I have 2"
    "|probably 2|the duration is 2 minutes|Ann needs 2 minutes|oops I meant 2|200/100 = 2|ich habe 2|I make it 2"
)


@pytest.mark.parametrize("key", ["2", "5", "2 minutes"])
def test_a_remark_is_no_attempt_whether_or_not_its_number_is_right(key):
    def is_marked(reply):
        return classify_reply(Step(TRIP, key), reply.strip(), TRIP).reply_type in ("right", "wrong")

    assert list(filter(is_marked, REMARKS.split("|"))) == []
    assert [reply for reply in ATTEMPTS.split("|") if not is_marked(reply)] == []


def test_the_same_words_answer_a_question_that_asks_for_them():
    for asked, reply in (
        ("You use 8 of 10 minutes. How many do you have left?", "I have 2 minutes left"),
        ("Which step is wrong?", "step 2"),
    ):
        assert classify_reply(Step(asked, "2"), reply, asked).reply_type == "right"


async def test_a_remark_leaves_the_record_and_the_first_attempt_alone():
    state, turns = await talk(tutor_of(COAT, questions=0), "I have 2 minutes left", "12", "68")
    assert (marks_of(turns), state.solved) == ([(1, 1, False), (2, 1, False), (0, 1, False)], True)


@pytest.mark.parametrize(
    ("before", "marks"),
    [
        ((), [(2, 1, False), (0, 1, False)]),
        (("hint",), [(2, 1, True), (0, 0.5, False)]),
        (("7",), [(1, 0, False), (2, 1, True), (0, 0.5, False)]),
    ],
)
async def test_the_final_answer_ends_the_problem_and_scores_as_the_steps_would_have(before, marks):
    state, turns = await talk(tutor_of(COAT, questions=0), *before, "$68")
    assert (state.solved, turns[-1].verdict, marks_of(turns)) == (True, "right", marks)
    assert turns[-1].text.startswith(phrases.FINAL_ANSWER)


async def test_a_final_answer_that_is_a_number_of_the_problem_is_confirmed_and_must_be_borne_out():
    steps = (Step("How many in all?", "12"), Step("How many each?", "4"))
    tutor = tutor_of(Item("pens", text="3 children share 4 red and 8 blue pens.", answer="4", steps=steps), questions=0)
    state, turns = await talk(tutor, "4")
    assert (state.step, marks_of(turns), turns[-1].text.startswith(phrases.FINAL_ANSWER_TOO_SOON)) == (0, [], True)
    assert marks_of((await talk(tutor, "4", "12", "4"))[1])[-1] == (0, 1, False)
    assert marks_of((await talk(tutor, "4", "7", "12", "4"))[1])[-1] == (0, 0, False)
    assert marks_of((await talk(tutor, "the final answer is 4"))[1])[-1] == (0, 1, False)


async def test_a_choice_on_show_a_letter_and_a_separate_question_are_no_final_answer():
    picked = replace(COAT, steps=(Step("How much is taken off?", "12", ("12", "68", "15")), STEPS[1]))
    lettered = replace(COAT, choices=("68", "65"), steps=(STEPS[0], Step("What is the new price?", "68", ("68", "65"))))
    for item, reply in ((picked, "68"), (lettered, "A"), (replace(COAT, answer=""), "68")):
        state, _ = await talk(tutor_of(item, questions=0, keep_choice_order=True), reply)
        assert (state.step, state.told_final) == (0, False)
    assert (await talk(tutor_of(lettered, questions=0), "68"))[0].solved


async def test_final_answers_that_the_step_cannot_mark_earn_nothing_once_others_were_tried():
    tutor = tutor_of(replace(COAT, answer="cheaper", steps=(STEPS[0], Step("So it is?", "cheaper"))), questions=0)
    assert marks_of((await talk(tutor, "cheaper"))[1])[-1] == (0, 1, False)
    assert marks_of((await talk(tutor, "dearer", "cheaper"))[1])[-1] == (0, 0, False)
