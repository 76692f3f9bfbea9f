from dataclasses import replace

import pytest

from stepwell.course.items import Item, Step
from stepwell.tutoring.dialogue import SideQuestion, Strategy
from stepwell.tutoring.fact_check import Facts, find_false_question, find_falsehood
from stepwell.tutoring.fact_check.check import TOO_LONG
from stepwell.tutoring.guidance.help import Help
from tests.support.tutoring import Says, talk, tutor_of

COAT = Item(
    "coat",
    ("discounts",),
    "A coat costs $80, and is 15% off. What is its price?",
    answer="68",
    hints=("Find the discount.",),
)
WRONG = Facts(COAT.text, "15% of 80 is 12, and 80 - 12 = 68.", (COAT.question,), is_right=False, wrong=("65",))
SOLVE = Facts("Solve 2x + 3 = 11.", steps=(Step("Solve 2x + 3 = 11.", "4"),))
# Each has its true ending, and then a false one.
STATEMENTS = r"""
3 * 4 = {12|13}
Remember that 3 times 4 is {12|13}.
Three times four equals {twelve|thirteen}.
3x4={12|13}
**7 x 8 = {56|54}**, so go on.
$3 \times 4 = {12|13}$
\(\frac{1}{2} + \frac{1}{3} = \frac{{5|2}}{6}\)
\[6 \div \frac{1}{2} = {12|3}\]
6 ÷ 1/2 = {12|3}
1 1/2 + 2 1/4 = 3 {3/4|1/3}
2 + 3 * 4 = 2 + 12 = {14|20}
2 + 3 * 4 = {2 + 12|5 * 4} = 14
15% of 80 is {12|10}.
Fifteen percent of $80 is ${12|15}.
20% off $50 is ${40|30}.
10% is {8|0.5}.
15% = {0.15|1.5}
15% is the same as {0.15|0.015}.
80 + 10% = {88|90}
15/60 * 100 = {25|20}%
$1,200.50 + $99.50 = ${1,300|1,200}
200 * 50 cents = ${100|10}
2 rides x 33 dollars/ride = {66|99} dollars
5 apples + 3 apples = {8|9} apples
40 minutes (download) + 20 minutes (restart) = {60|70} minutes
2 hours + 30 minutes = {150|32} minutes
60 miles per hour * 30 minutes = {30|20} miles
1 hour 30 minutes is {90|130} minutes.
There are {60|100} minutes in an hour.
1 km = {1000|100} m
5cm + 3cm = {8|9}cm
10 / 3 = {3.33|3.5}
2/3 = {0.67|0.76}
7 / 2 = {3.5|3}
100 / 7 is about {14|20}.
22 / 7 \approx {3.14|4.14}
17 / 5 = 3 remainder {2|1}
17 divided by 5 is 3 with {2|4} left over.
The sum of 8 and 5 is {13|14}.
The product of 7 and 60 is {420|520}, not 400.
If you subtract 15 from 24, you get {9|11}.
Multiply 6 by 9 to get {54|56}.
Divide 12 by 4 and you get {3|4}.
Half of 12 is {6|8}.
Twice 9 is {18|19}.
The square root of 81 is {9|8}.
5 squared is {25|10}.
2^3 = {8|6}
-3 - 4 = {-7|-1}
(-2) * (-3) = {6|-6}
0.5 is {greater|less} than 0.25.
3 * 4 is not {13|12}.
Take 12 - 3, which is {9|8}.
The total is 4 + 5 = {9|10} - can you go on?
Since 3 * 4 = {12|13}, what comes next?
If 2 x 9 = {18|19}, how many twos are there?
Can you see that 3 * 4 = {12|13}?
You made a mistake: 3 * 4 = {12|13}.
You correctly found that 3 * 4 = {12|13}, but what then?
You wrote 3 * 4 = {12|13}. What comes next?
You wrote 3 * 4 = 11, but 3 * 4 = {12|13}.
Step 2: 6 + 7 = {13|12} (as 6 + 6 = 12)
2(x + 3) = 2x + {6|3}
(a + b)^2 = a^2 + {2ab + |}b^2
2y + 3y = {5|6}y
(x + 1)(x + 2) expands to x^2 + {3|2}x + 2.
For example, if 3y = 12, then y = {4|5}.
47 rounds to {50|40}.
3.14159 rounded to two decimal places is {3.14|3.15}.
Round 3.75 up to {4|3}.
Rounding 1,249 to the nearest hundred gives {1,200|1,300}.
Seven and five make {twelve|thirteen}.
When you add 7 and 5, the result is {12|13}.
What is 3 * 4? It's {12|13}.
80 increased by 10% is {88|95}.
Let's check: 3 * 4 = {12|13}. Try again.
Check your calculation: 3 * 4 = {12|13}, not 11.
Tenemos 1,5 + 2 = {3,5|4,5}.
""".strip().splitlines()


def filled(template, place):
    start = template.rindex("{", 0, template.index("|"))
    end = template.index("}", start)
    return template[:start] + template[start + 1 : end].split("|")[place] + template[end + 1 :]


def test_a_false_statement_is_found_and_its_true_twin_is_not():
    facts = Facts(COAT.text)
    assert [text for one in STATEMENTS if find_falsehood(text := filled(one, 0), facts)] == []
    assert [text for one in STATEMENTS if not find_falsehood(text := filled(one, 1), facts)] == []


def test_a_quoted_mistake_and_what_only_looks_like_a_sum_pass():
    fair = """
    You wrote 3 * 4 = 13, but that is not right.
    You said 3 times 4 is 13. Can you check that?
    Is 3 * 4 = 13?
    Are you sure that 3 times 4 is 13?
    How did you get 3 * 4 = 13?
    3 * 4 = 13 is wrong.
    3 * 4 = 13? Count again.
    It is not true that 3 * 4 = 13.
    The mistake is in writing 80 - 15 = 75.
    Let's take a closer look at 3 * 4 = 13.
    Check whether 3 * 4 = 13.
    The numerator of 3/4 is 3.
    The reciprocal of 2/3 is 3/2.
    The first thing to do in 3 + 4 * 2 is 4 * 2.
    The common denominator of 1/2 and 1/3 is 6.
    The total - 4 * 3 = 8.
    A number times 3 plus 2 is 14.
    3 * ? = 12, and __ + 3 = 7.
    Round 3.14159 to 2 decimal places.
    1 + 2 + ... + 10 = 55
    1 box = 12 pencils, and 30% = 15 students.
    3 * 4 is 2 more than your number.
    3:30 + 45 = 4:15
    9 + 5 = 2 in modular arithmetic.
    Area = l * w, and y = mx + b.
    3 * 4 = 12, 12 + 1 = 13.
    4 * 10 is 4 tens.
    1 / 0 = 5 and 9^9^9^9 = 1
    __import__('os').getcwd() = 3
    """
    assert [text for text in fair.strip().splitlines() if find_falsehood(text.strip(), Facts())] == []


def test_an_equation_must_hold_at_the_problems_solution():
    true = ("Take 3 away: 2x = 8.", "Now x + 1.5 = 5.5.", "Try x = 1 and see.", "For example, x + 1 = 3 gives x = 2.")
    false = ("Take 3 away: 2x = 14.", "So x = 7.", "Then x is 7.", "For example, x + 1 = 3 gives x = 5.")
    assert [bool(find_falsehood(text, SOLVE)) for text in (*true, *false)] == [False] * 4 + [True] * 4
    assert [bool(find_falsehood(f"Call it d. Then d + {n} = 80.", WRONG)) for n in (12, 31)] == [False, True]
    assert [bool(find_falsehood(f"So -2x {sign} 8.", Facts("Solve 3 - 2x < 11."))) for sign in "<>"] == [False, True]


def test_a_wrong_answer_is_not_affirmed_nor_a_right_one_denied():
    false = (
        "That's right!|Correct. Now go on.|Yes, 65 is correct.|Well done!|Great job! What next?|You got it.|Exactly!"
        "|Good try, and your answer is correct.|The answer is 70.|68 is not the answer.|The answer can't be 68."
        "|Perfect, go on.|You're right that it is 65.|That's correct, but can you explain why?|¡Correcto!"
        "|You found the right answer."
    )
    fair = (
        "Good effort!|Great job trying, keep going.|Well done for sticking with it.|You're on the right track."
        "|Is that correct?|Nice work, but check the last step.|That's not right.|You're right that it is a discount."
        "|65 is not correct.|12 is right.|Check if your answer is correct.|Your answer is 65. Why?"
        "|A right angle is exactly 90 degrees.|The answer is 2 digits long.|Let's find the correct answer."
    )
    assert [text for text in false.split("|") if not find_falsehood(text, WRONG)] == []
    assert [text for text in fair.split("|") if find_falsehood(text, WRONG)] == []
    right = replace(WRONG, is_right=True)
    assert [bool(find_falsehood(text, right)) for text in ("Not quite.", "That's wrong.", "Yes!")] == [
        True,
        True,
        False,
    ]


def test_a_questions_key_and_hints_are_checked_but_not_what_it_asks_to_judge():
    false = (
        Step("What is 15% of 80?", "13"),
        Step("As 6 * 7 = 41, what is half of it?", "20.5"),
        Step("How many?", "5", hints=("2 + 2 = 5",)),
    )
    fair = (
        Step("What is 15% of 80?", "12"),
        Step("True or false: 3 + 4 = 8", "false"),
        Step("Which holds?", "2 + 2 = 4", ("2 + 2 = 5", "2 + 2 = 4")),
    )
    assert [bool(find_false_question(step)) for step in (*false, *fair)] == [True] * 3 + [False] * 3


def test_huge_text_is_stopped_unread_and_tangled_text_is_read():
    assert find_falsehood("a" * 10**6, WRONG) == find_falsehood("1 = 1. " * 50, WRONG) == TOO_LONG
    for piece in ("(", "1+", "9", "1 ", "x^", r"\frac{", "one ", "1e999*", "9" * 30 + " million ", "you wrote ", "* "):
        assert find_falsehood(f"{piece * (900 // len(piece))} = 2.\nSo 3 * 4 = 13.", WRONG)


def saying(text, question=""):
    return Says(
        Help(Strategy.EXPLANATION, "", text, side_question=SideQuestion(Step(question, ""), -1) if question else None)
    )


@pytest.mark.parametrize(
    "teacher", [saying("15% of 80 is 10."), saying("That's right!"), saying("Go on.", "As 8 * 15 = 110, what now?")]
)
async def test_false_help_gives_way_to_the_authored(teacher):
    _, turns = await talk(tutor_of(COAT, questions=0, teacher=teacher), "65")
    assert (turns[-1].untrue, turns[-1].by_model, "Find the discount." in turns[-1].text) == (True, False, True)


@pytest.mark.parametrize(
    ("question", "reply", "stopped"),
    [
        ("What is 10% of 80?", "8", [False, True]),
        ("What is 10% of 80?", "9", [True, False]),
        ("How much is off?", "9", [True, True]),
    ],
)
async def test_a_verdict_on_the_models_own_question_needs_code_to_agree(question, reply, stopped):
    state, _ = await talk(tutor_of(COAT, questions=0, teacher=saying("Start small.", question)), "hint")
    for words, expected in zip(("That's right!", "That's wrong."), stopped, strict=True):
        caller = type("Caller", (), {"enabled": True})
        assert (await tutor_of(COAT, teacher=saying(words)).respond(state, reply, caller))[1].untrue == expected


async def test_a_false_question_is_not_asked_in_the_diagnosis():
    for key, untrue in (("5", False), ("6", True)):
        _, [turn] = await talk(tutor_of(COAT, examiner=Says(Step("What is 10% of 50?", key))))
        assert (turn.untrue, "10% of 50" in turn.text) == (untrue, not untrue)
