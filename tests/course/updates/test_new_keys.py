import pytest

from stepwell.course.grading.marking import mark
from stepwell.course.items import Interaction, Marking, Step
from stepwell.course.updates.corrections import is_same_question
from stepwell.course.updates.new_keys import with_new_key
from stepwell.errors import InputError
from tests.support.kinds import KINDS


@pytest.mark.parametrize("name", KINDS)
def test_any_kind_of_key_is_replaced_or_added_to_and_can_be_changed_back(name):
    kind = KINDS[name]
    for new in filter(None, (kind.wrong[0], kind.partial)):
        replaced, both = (with_new_key(kind.question, new, keep_old=keep) for keep in (False, True))
        assert mark(replaced, kind.right).score < mark(replaced, new).score == 1
        assert mark(both, kind.right).score == mark(both, new).score == 1
        assert is_same_question(kind.question, replaced)
        back = with_new_key(replaced, kind.right)
        assert mark(back, new).score < mark(back, kind.right).score == 1
    assert with_new_key(kind.question, kind.question.answer) == kind.question


def test_of_two_accepted_answers_one_can_be_left():
    both = with_new_key(KINDS["partial"].question, "cone", keep_old=True)
    assert mark(with_new_key(both, KINDS["partial"].right), "cone").score == 0


def test_a_gap_that_is_not_corrected_keeps_all_its_answers():
    parts = Step("", "colour |or| color"), Step("", "8")
    question = Step("[[1]] [[2]]", "colour | 8", marking=Marking(Interaction.GAPS, parts=parts))
    assert mark(with_new_key(question, "colour | 6"), "color | 6").score == 1


@pytest.mark.parametrize(
    ("name", "reply"),
    [("lettered", "iron"), ("multiple", ""), ("ordering", "Mars"), ("gaps", "8 | "), ("literal", " ")],
)
def test_what_cannot_be_a_key_is_refused(name, reply):
    with pytest.raises(InputError, match="Give"):
        with_new_key(KINDS[name].question, reply)
