import pytest

from stepwell.course.content import Content
from stepwell.course.files import read_parameters, write_bank, write_table
from stepwell.course.files.result_tables import parameter_table
from stepwell.course.items import Item, Parameters
from tests.measurement.irt_cases import graded

ITEMS = {
    "choice": Parameters(1.25, 0.5, 0.2),
    "essay": graded(0.75, {0.1: -2.0, 1 / 3: -1.0, 0.7: 0.0, 0.9: 1.5}),
    "all or nothing": graded(1.0, {1.0: 0.25}),
    "backwards": graded(-0.5, {0.5: 1.0, 1.0: -1.0}),
}
HALVES = graded(2, {0.5: -1, 1: 0.5})


def read(path):
    return {item.id: item.parameters for item in read_parameters(path)[0]}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_table_of_parameters_is_read_back_unchanged(tmp_path, suffix):
    write_table(parameter_table(ITEMS), tmp_path / f"items.{suffix}")
    assert read(tmp_path / f"items.{suffix}") == ITEMS


@pytest.mark.parametrize("suffix", ["json", "yaml"])
def test_a_bank_is_read_back_unchanged(tmp_path, suffix):
    write_bank(Content(tuple(Item(name, parameters=one) for name, one in ITEMS.items())), tmp_path / f"bank.{suffix}")
    assert read(tmp_path / f"bank.{suffix}") == ITEMS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("item,a,b1,b2\nq,2,-1,0.5\n", HALVES),
        ("item,a,B_2,B_1,b3\nq,2,0.5,-1,NA\n", HALVES),
        ("item,a1,d1,d2\nq,2,2,-1\n", HALVES),
        ("item,a,b,b1,b2\nq,2,,-1,0.5\n", HALVES),
        ("item,a,b1,b2,D\nq,2,-1,0.5,1.702\n", graded(3.404, {0.5: -1, 1: 0.5})),
        ("item,a,b1,b2,b3\nq,2,-1,0,1\n", graded(2, {1 / 3: -1, 2 / 3: 0, 1: 1})),
        ("item,a,b1,b2\nq,2,-1,\n", Parameters(2, -1)),
        ("item,a,b,b1,b2\nq,2,-1,,\n", Parameters(2, -1)),
    ],
)
def test_thresholds_are_read_as_other_programs_write_them(saved, text, expected):
    assert read(saved(text)) == {"q": expected}


def test_a_bank_may_leave_out_the_b_of_a_graded_item(saved):
    assert read(saved("{id: q, a: 2, thresholds: [{score: 0.5, b: -1}, {score: 1, b: 0.5}]}", "q.yaml")) == {
        "q": HALVES
    }


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("item,a,b1,b2\nq,1,1,0\n", "row 2: each threshold must be harder"),
        ("item,a,b1,b2\nq,1,,0\n", "row 2, column 'b1': this is blank"),
        ("item,a,b1,b2\nq,,0,1\n", "row 2, column 'a': the slope is blank"),
        ("item,a,b1,b3\nq,1,0,1\n", "numbered from 1"),
        ("item,d1,d2\nq,1,0\n", "has no slope"),
        ("item,a,c,b1,b2\nq,1,0.2,0,1\n", "cannot be guessed"),
        ("item,a,b,b1,b2\nq,1,0.5,0,1\n", "b must be the first threshold with a score of 0.5 or more, 0."),
        ("item,a,b,b1\nq,1,0.5,0\n", "differs from the item's only threshold"),
        ("item,a,b1,b2,score1,score2\nq,1,0,1,1,2\n", "scores must rise from above 0"),
        ("item,a,b1,b2,score1\nq,1,0,1,0.5\n", "2 thresholds and 1 score"),
    ],
)
def test_thresholds_that_make_no_model_are_refused(saved, refusal, text, says):
    assert says in refusal(read_parameters, saved(text))


@pytest.mark.parametrize(
    ("levels", "says"),
    [("{score: 0.5, b: 1}, {score: 1, b: 0}", "each threshold must be harder"), ("{scor: 1, b: 0}", "are: score, b")],
)
def test_a_banks_faulty_thresholds_are_refused_with_the_item(saved, refusal, levels, says):
    message = refusal(read_parameters, saved(f"- id: q\n  parameters:\n    thresholds: [{levels}]\n", "bank.yaml"))
    assert "item 'q'" in message
    assert says in message
