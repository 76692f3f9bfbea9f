"""pandas and polars frames into and out of the Python interface. pyarrow is not installed."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import stepwell
from stepwell import InputError, read_course
from tests.docs.pages import ROOT

ANSWERS = ROOT / "examples/fractions/answers.csv"
LONG = {"learner": ["007", "7", "007"], "item": ["q1", "q1", "q2"], "score": [1.0, 0.0, 0.5]}
BIG = 2**60 + 1


def responses(log):
    return log.to_polars().select("learner", "item", "score").rows()


@pytest.fixture(scope="module")
def course():
    return read_course(ANSWERS)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_a_frame_reads_as_its_file_does(make, course):
    read = read_course(make(pl.read_csv(ANSWERS, infer_schema=False).to_dict(as_series=False)))
    assert read.log.to_polars().equals(course.log.to_polars())
    assert read.content == course.content


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (pd.Series([7, 8]), ["7", "8"]),
        (pd.Series([7, np.nan, 8]), ["7", "8"]),
        (pd.Series([BIG, None, 8], dtype="Int64"), [str(BIG), "8"]),
        (pd.Series([7, None, 8], dtype="category"), ["7", "8"]),
        (pd.Series(["007", None, "7"], dtype="category"), ["007", "7"]),
        (pd.Series(["007", pd.NA, "7"], dtype="string"), ["007", "7"]),
        (pd.Series(["007", 7.0, None, BIG], dtype=object), ["007", "7", str(BIG)]),
    ],
    ids=["integers", "floats", "nullable", "categories", "text categories", "string", "mixed"],
)
def test_ids_stay_text(ids, expected):
    assert list(read_course(pd.DataFrame({"learner": ids, "item": 1, "score": True})).log.learner_ids) == expected


def test_reading_a_frame_leaves_its_blanks_blank():
    wide = pd.DataFrame(LONG).pivot(index="learner", columns="item", values="score")
    assert [len(read_course(wide).log) for _ in range(2)] == [3, 3]
    assert np.isnan(wide.loc["7", "q2"])


def test_whole_ids_of_a_decimal_column_have_no_places():
    frame = pl.DataFrame({"learner": [70, 8], "item": [1, 1], "score": [1, 0.5]}, strict=False).cast(pl.Decimal(9, 2))
    assert responses(read_course(frame).log) == [("70", "1", 1), ("8", "1", 0.5)]


def test_polars_ids_stay_text_and_log_of_takes_pandas_columns():
    frame = pl.DataFrame({"learner": [BIG, 8], "item": pl.Series(["01", "1"], dtype=pl.Categorical), "score": [1, 0]})
    assert responses(read_course(frame).log) == [(str(BIG), "01", 1), ("8", "1", 0)]
    long = pd.DataFrame(LONG)
    assert responses(stepwell.Log.of(long.learner, long["item"], long.score)) == list(zip(*LONG.values(), strict=True))


@pytest.mark.parametrize(
    "shaped",
    [
        lambda long: long.set_index("learner"),
        lambda long: long.set_index(["learner", "item"]),
        lambda long: long.set_index("learner", drop=False),
        lambda long: long.set_axis([5, 9, 2]),
        lambda long: long.pivot(index="learner", columns="item", values="score"),
        lambda long: long.pivot(index="learner", columns="item"),
        lambda long: long.pivot(index="learner", columns="item", values="score").rename_axis(None),
    ],
    ids=["index", "two levels", "both", "filtered", "wide", "wide with levels", "wide with no name"],
)
def test_the_index_may_hold_the_learner(shaped):
    assert sorted(responses(read_course(shaped(pd.DataFrame(LONG))).log)) == sorted(zip(*LONG.values(), strict=True))


def test_numbered_rows_and_columns_keep_their_own_labels():
    wide, bank = pd.DataFrame([[1, 0], [0, 1], [1, 1]]), pd.DataFrame({"a": [1.0, 1.5], "b": [0.0, 0.5]})
    read = read_course(wide.iloc[[0, 2]], bank=bank)
    assert (read.log.learner_ids, read.log.item_ids) == (("0", "2"), ("0", "1"))
    assert [(item.id, item.parameters.a) for item in read.content.items] == [("0", 1), ("1", 1.5)]
    assert read_course(wide.rename_axis("nr")).log.learner_ids == ("0", "1", "2")
    assert len(read_course(pd.concat([wide, wide])).log.learner_ids) == 6


MOMENTS = pd.to_datetime(["2026-03-29T01:30:00.25Z", None, "2026-03-29T00:30:00.00Z"])


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(LONG | {"time": MOMENTS.tz_convert("Europe/Berlin").as_unit("ns")}),
        pd.DataFrame(LONG | {"time": MOMENTS.tz_convert(None)}),
        pd.DataFrame(LONG | {"time": [MOMENTS[0].tz_convert("Asia/Tokyo"), None, MOMENTS[2].to_pydatetime()]}),
        pl.DataFrame(LONG | {"time": MOMENTS.tz_convert(None).as_unit("ns").to_numpy()}).with_columns(
            pl.col("time").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Kolkata")
        ),
    ],
    ids=["zone", "naive", "mixed zones", "polars"],
)
def test_times_are_the_same_moments_in_any_zone(frame):
    out = read_course(frame).log.to_pandas().dropna()
    assert dict(zip(out["item"], out.time, strict=True)) == {"q1": MOMENTS[0], "q2": MOMENTS[2]}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (pd.DataFrame(LONG | {"score": [1, "often", 0]}), r"the log frame, row 1, column 'score': .*often"),
        (pd.DataFrame([[1, 0]], columns=["q", "q"]), "two columns are named 'q'"),
        (pd.DataFrame(LONG).assign(more=1).pivot(index="learner", columns="item"), "several levels"),
        (pd.DataFrame(LONG).iloc[:0], "no responses"),
        (pl.DataFrame(), "no columns"),
        (np.ones((2, 2)), "is a ndarray"),
    ],
)
def test_a_frame_that_cannot_be_read_says_why(given, words):
    with pytest.raises(InputError, match=words):
        read_course(given)


def test_roles_name_a_frames_columns():
    frame = pd.DataFrame(dict(zip(("who", "what", "how"), LONG.values(), strict=True)))
    assert len(read_course(frame, columns={"learner": "who", "item": "what", "score": "how"}).log) == 3


@pytest.mark.parametrize("way", ["to_pandas", "to_polars"])
def test_a_bank_and_a_log_come_back_from_their_frames(way, course):
    bank = {
        "item": [1, 2],
        "concepts": [["a;b", "c"], ["c"]],
        "text": ["Pick 2 | 3.", "Type 007."],
        "choices": [["1", "2 | 3"], None],
        "answer": ["2 | 3", "007"],
        "a": [1.25, None],
        "b": [-0.1, None],
        "points": [2, None],
        "retired": [False, True],
    }
    links = pd.DataFrame({"prerequisite": [["a;b"]], "concept": ["c"]})
    content = read_course(None, bank=pd.DataFrame(bank), prerequisites=links).content
    first, second = content.items
    assert (first.id, first.concepts, first.choices, first.points) == ("1", ("a;b", "c"), ("1", "2 | 3"), 2)
    assert (second.answer, second.parameters, second.retired) == ("007", None, True)
    assert content.prerequisites == (("a;b", "c"),)
    assert read_course(None, bank=getattr(content, way)()).content.items == content.items
    assert read_course(getattr(course.log, way)()).log.to_polars().equals(course.log.to_polars())
    wide = read_course(getattr(course.log, way)(wide=True)).log
    assert sorted(responses(wide)) == sorted(responses(course.log.first_attempts()))


def test_frames_give_what_the_commands_write(course, stepwell, tmp_path):
    import stepwell as library

    items, learners = tmp_path / "items.csv", tmp_path / "learners.csv"
    assert stepwell("calibrate", ANSWERS, "--out", items).code == 0
    assert stepwell("score", ANSWERS, "--items", items, "--out", learners).code == 0
    log = course.log.to_pandas()
    fitted, written = library.calibrate(log).to_pandas(), pd.read_csv(items, dtype={"item": str})
    pd.testing.assert_frame_equal(fitted.drop(columns="flags"), written.drop(columns="flags"), check_dtype=False)
    pd.testing.assert_frame_equal(
        library.abilities(log, fitted).to_pandas(), pd.read_csv(learners, dtype={"learner": str})
    )
    assert stepwell("analyze", ANSWERS, "--out", tmp_path).code == 0
    analysed = library.analyze(course).to_polars().select("item", "responses", "infit", "flags")
    assert analysed.equals(pl.read_csv(items, schema_overrides=analysed.schema).select(analysed.columns))


def test_a_trace_has_a_row_for_each_response_and_predicts_it(course):
    traced = stepwell.trace(course.log.to_pandas(), train=course, tracer="elo").to_pandas()
    assert len(traced) == len(course.log.mastery_evidence())
    assert traced.p[traced.score == 1].mean() > traced.p[traced.score == 0].mean() + 0.1


def test_what_is_skipped_in_a_frame_is_a_warning_and_other_items_are_an_error():
    frame, items = pd.DataFrame(LONG | {"score": [1, None, 0]}), pd.DataFrame({"item": ["q1"], "a": 1, "b": 0})
    with pytest.warns(UserWarning, match="the log frame: Skipped 1 row"):
        assert stepwell.abilities(frame, items).learner_ids == ("007",)
    with pytest.raises(InputError, match="none of the log's items"):
        stepwell.abilities(pd.DataFrame(LONG), items.assign(item="other"))


def test_polars_frames_need_no_pandas():
    read = f"stepwell.read_course(polars.DataFrame({LONG})).log.to_polars(wide=True)"
    code = f"import sys; sys.modules['pandas'] = None; import polars, stepwell, stepwell.notebook; {read}"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_cell_that_is_not_unicode_is_named():
    frame = pd.DataFrame({"learner": ["a\udc80"], "item": ["q"], "score": [1]}, dtype=object)
    with pytest.raises(InputError, match=r"holds 'a\\udc80', which is not valid Unicode"):
        stepwell.read_course(frame)
