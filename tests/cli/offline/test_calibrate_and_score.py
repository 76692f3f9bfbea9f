"""`calibrate`, `score` and `study cat`."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from stepwell.course.files import read_parameters, write_table
from stepwell.course.files.result_tables import parameter_table
from stepwell.measurement.irt import ItemParameters
from tests.measurement.irt_cases import answer_matrix, bank, mixed_bank, plain_abilities, random_bank
from tests.support.calls import unique

BANK = random_bank(8)
MATRIX = answer_matrix(BANK, 300)


def long_table(matrix):
    learner, item = np.indices(np.shape(matrix)).reshape(2, -1)
    return pl.DataFrame(
        {"learner": [f"{n:03}" for n in learner], "item": [f"i{j}" for j in item], "score": np.ravel(matrix)}
    )


def write_items(items, path):
    pl.DataFrame({"item": items.ids, "a": items.a, "b": items.b, "c": items.c}).write_csv(path)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    long_table(MATRIX).write_csv("log.csv")
    write_items(BANK, "items.csv")


def test_ecpe_is_calibrated_and_scored_as_by_r_mirt(stepwell, data):
    log = data / "ecpe/responses.csv"
    result = stepwell("calibrate", log, "--out", "fit.csv", "--no-priors", "--json").json
    assert result["log_likelihood"] == pytest.approx(-42546.662, abs=0.05)
    assert stepwell("score", log, "--items", "fit.csv", "--out", "theta.csv").code == 0
    for ours, reference in [("fit.csv", "expected_2pl.csv"), ("theta.csv", "expected_eap.csv")]:
        expected = pl.read_csv(data / "ecpe" / reference)
        found = pl.read_csv(ours).select(expected.columns)
        assert found[:, 0].equals(expected[:, 0])
        assert_allclose(found[:, 1:].to_numpy(), expected[:, 1:].to_numpy(), atol=0.01)


def test_calibrate_writes_the_promised_columns_and_keys(stepwell):
    result = stepwell("calibrate", "log.csv", "--out", "fit.csv", "--model", "rasch", "--json").json
    fit = pl.read_csv("fit.csv")
    assert fit.columns == ["item", "a", "b", "c", "se_a", "se_b", "responses", "flags"]
    assert (fit["a"].n_unique(), fit["responses"].to_list()) == (1, [300] * 8)
    assert result["converged"] is True
    assert result["log_likelihood"] < 0 <= result["fit_seconds"]


def test_mathexam_is_fitted_as_by_r_mirt(stepwell, data):
    log = data / "mathexam/credits.csv"
    result = stepwell("calibrate", log, "--out", "fit.csv", "--model", "graded", "--no-priors", "--json").json
    assert result["log_likelihood"] == pytest.approx(-8080.618, abs=0.002)
    found, expected = pl.read_csv("fit.csv"), pl.read_csv(data / "mathexam/expected_grm.csv")
    assert found["item"].equals(expected["item"])
    assert_allclose(found["a", "b1", "b2"].to_numpy(), expected["a", "b1", "b2"].to_numpy(), atol=0.001)


def test_full_marks_are_remembered_so_that_a_score_does_not_depend_on_the_others(stepwell, data):
    credits = pl.read_csv(data / "mathexam/credits.csv").with_row_index("learner")
    credits.write_csv("all.csv")
    weak = credits.filter(pl.max_horizontal(pl.exclude("learner")) < 2)
    weak.write_csv("weak.csv")
    stepwell("calibrate", "all.csv", "--out", "fit.csv", "--model", "graded")
    for name in ("all", "weak"):
        assert stepwell("score", f"{name}.csv", "--items", "fit.csv", "--out", f"{name}-scores.csv").code == 0
    among_all = pl.read_csv("all-scores.csv").join(weak, "learner", "semi", maintain_order="left")
    assert_allclose(pl.read_csv("weak-scores.csv")["theta"], among_all["theta"], atol=1e-3)


def test_the_flags_column_names_a_wrong_key(stepwell, data):
    stepwell("calibrate", data / "sat12/options.csv", "--bank", data / "sat12/key.csv", "--out", "fit.csv")
    doubted = pl.read_csv("fit.csv").filter(pl.col("flags").str.contains("keyed wrongly; suggested key: 3"))
    assert doubted["item"].to_list() == ["Item.32"]


def test_a_graded_fit_is_written_whole_for_scoring_and_for_a_study(stepwell):
    matrix = answer_matrix(mixed_bank(6), 300)
    long_table(matrix).write_csv("log.csv")
    assert "give --model graded" in stepwell("calibrate", "log.csv", "--out", "fit.csv").out
    assert stepwell("calibrate", "log.csv", "--out", "fit.csv", "--model", "graded").code == 0
    fit = pl.read_csv("fit.csv")
    assert fit.columns[8:] == [f"{name}{n}" for name in ("b", "score", "se_b") for n in (1, 2, 3, 4)]
    assert fit["score2"].to_list() == [None, 1, 0.5] * 2
    assert fit["se_b2"].is_null().to_list() == [True, False, False] * 2
    assert (fit["b"][2], fit["se_b"][2]) == (fit["b2"][2], fit["se_b2"][2])

    items, notes = read_parameters("fit.csv")
    assert not notes
    assert stepwell("score", "log.csv", "--items", "fit.csv", "--out", "theta.csv").code == 0
    assert_allclose(pl.read_csv("theta.csv")["theta"], plain_abilities(ItemParameters.of(items), matrix)[0], atol=1e-4)
    assert stepwell("study", "cat", "--items", "fit.csv", "--records", "asked.csv").code == 0
    assert set(pl.read_csv("asked.csv")["score"]) == {0, 0.25, 0.5, 0.75, 1}


def test_a_3pl_fit_has_guessing_and_its_standard_error(stepwell):
    assert stepwell("calibrate", "log.csv", "--out", "fit.csv", "--model", "3pl").code == 0
    assert (pl.read_csv("fit.csv")["c", "se_c"].to_numpy() > 0).all()


def test_anchors_keep_their_values_and_the_population_is_reported(stepwell):
    long_table(answer_matrix(BANK, 2000, mean=1)[:, :7]).write_csv("log.csv")
    write_items(BANK.take(np.arange(2, 8)), "anchors.csv")
    result = stepwell("calibrate", "log.csv", "--out", "fit.csv", "--anchor", "anchors.csv", "--json").json
    assert (result["anchors"], result["mean"], result["sd"]) == pytest.approx((5, 1, 1), abs=0.1)
    assert "Anchors left out, as log.csv does not have them: 1. They are 'i7'." in result["notes"]
    assert pl.read_csv("fit.csv")[2:, :4].equals(pl.read_csv("anchors.csv")[:5])


def test_anchors_with_other_ids_get_a_plain_message_and_no_output(stepwell, tmp_path):
    (tmp_path / "anchors.csv").write_text("item,a,b\nq1,1,0\n")
    run = stepwell("calibrate", "log.csv", "--out", "fit.csv", "--anchor", "anchors.csv")
    assert (run.code, (tmp_path / "fit.csv").exists()) == (2, False)
    assert "anchors.csv and log.csv: No anchor item" in run.err


def test_thresholds_and_guessing_survive_an_import_and_an_export(stepwell, running):
    items = mixed_bank(6, guessing=0.3).by_id()
    write_table(parameter_table(items), Path("items.csv"))
    course = "--course", unique(), "--server", running.server
    assert stepwell("import", "--bank", "items.csv", *course).code == 0
    assert stepwell("export", "--out", "out.csv", "--items", "back.csv", "--bank", "back.yaml", *course).code == 0
    for path in ("back.csv", "back.yaml"):
        assert {item.id: item.parameters for item in read_parameters(path)[0]} == items


def test_calibrate_reports_flags_and_what_it_left_out(stepwell):
    table = long_table(np.c_[MATRIX, np.ones(300)]).rename({"learner": "who"})
    pl.concat([table, table[:7]]).write_csv("log.csv")
    run = stepwell("calibrate", "log.csv", "--out", "fit.csv", "--column", "learner=who")
    assert "Flagged 'everyone right': 1 of 9 items." in run.out
    assert "assisted or timed out: 7." in run.out
    assert pl.read_csv("fit.csv")["flags"].to_list() == [None] * 8 + ["everyone right"]


def test_a_log_with_two_items_gets_a_plain_message_and_no_output(stepwell, tmp_path):
    long_table(MATRIX[:, :2]).write_csv("two.csv")
    run = stepwell("calibrate", "two.csv", "--out", "fit.csv", "--json")
    assert (run.code, run.out) == (2, "")
    assert "two.csv: The log has too few items to calibrate" in run.err
    assert not (tmp_path / "fit.csv").exists()


def test_score_keeps_ids_and_is_finite_for_all_wrong_and_all_right_with_guessing(stepwell):
    items, matrix = bank(1.5, [-2, -1, 0, 1, 2], 0.25), [[0] * 5, [1] * 5]
    write_items(items, "items.csv")
    long_table(matrix).write_csv("log.csv")
    assert stepwell("score", "log.csv", "--items", "items.csv", "--out", "theta.csv", "--json").json["mean_se"] > 0
    found = pl.read_csv("theta.csv", schema_overrides={"learner": pl.String})
    assert (found.columns, found["learner"].to_list()) == (["learner", "theta", "se"], ["000", "001"])
    assert_allclose(found["theta", "se"].to_numpy().T, plain_abilities(items, matrix), atol=1e-4)


def test_score_names_the_items_that_have_no_parameters(stepwell):
    write_items(random_bank(7), "items.csv")
    assert "does not have them: 1 ('i7')" in stepwell("score", "log.csv", "--items", "items.csv", "--out", "t.csv").out


def test_score_refuses_an_items_file_for_another_log(stepwell, tmp_path):
    (tmp_path / "other.csv").write_text("item,a,b\nq1,1,0\n")
    run = stepwell("score", "log.csv", "--items", "other.csv", "--out", "theta.csv")
    assert run.code == 2
    assert "other.csv has none of the items of log.csv" in run.err


def test_study_cat_compares_mfi_with_random_and_writes_records(stepwell):
    flags = "--learners", 50, "--length", 4, "--records", "records.csv", "--json"
    rows = stepwell("study", "cat", "--items", "items.csv", *flags).json["rows"]
    records = pl.read_csv("records.csv")
    assert [row["selector"] for row in rows] == ["mfi", "random"]
    assert rows[0]["max_exposure"] == pytest.approx(4 / 8, abs=1.5 / 50)
    assert rows[0]["rmse"] > 0
    assert records.columns == ["selector", "learner", "step", "item", "score", "theta", "se", "true_theta"]
    assert len(records) == 2 * 50 * 4


def test_study_cat_says_that_it_is_simulated_and_when_the_bank_ran_out(stepwell):
    run = stepwell("study", "cat", "--items", "items.csv", "--learners", 1, "--length", 9, "--selector", "random")
    assert "Simulated" in run.out
    assert "bank exhausted" in run.out
    assert "mfi" not in run.out


@pytest.mark.parametrize(
    "command",
    [
        "calibrate log.csv --out log.csv",
        "calibrate log.csv --anchor items.csv --out items.csv",
        "calibrate log.csv --out new/../log.csv",
        "calibrate log.csv --bank items.csv --out items.csv",
        "score log.csv --items items.csv --out ./items.csv",
        "study cat --items items.csv --records items.csv",
    ],
)
def test_an_output_never_overwrites_an_input(stepwell, tmp_path, command):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = stepwell(*command.split())
    assert run.code == 2
    assert "would overwrite the input" in run.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("command", ["calibrate", "score", "study cat"])
def test_help_has_an_example(stepwell, command):
    assert f"Example: stepwell {command} " in stepwell(*command.split(), "--help").out


@pytest.mark.parametrize("command", [["calibrate"], ["score", "--items", "items.csv"]])
def test_a_log_with_no_responses_is_refused_by_name(stepwell, tmp_path, command):
    (tmp_path / "none.csv").write_text("learner,item,score\n")
    finished = stepwell(*command, "none.csv", "--bank", "items.csv", "--out", "out.csv")
    assert (finished.code, finished.err.startswith("Error: none.csv")) == (2, True)


def test_a_study_of_only_retired_items_says_so(stepwell, tmp_path):
    (tmp_path / "old.csv").write_text("item,a,b,retired\nq,1.5,0,true\n")
    assert "old.csv: every item is retired" in stepwell("study", "cat", "--items", "old.csv").err
