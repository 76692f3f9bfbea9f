"""The manual's Python programs. The gRPC client's is run in tests/cli."""

import re
import runpy
import time

import numpy as np
import pytest

from stepwell.cat import SELECTORS, Blueprint, CatEngine
from stepwell.plugins import CourseModel
from stepwell.sample import sample_content
from stepwell.sample.history import true_parameters
from stepwell_classroom.deliveries.signing import new_secret, signed_headers
from tests.docs.pages import DOCS, ROOT, blocks

PUBLIC = re.compile(r"stepwell(\.plugins|\.load|\.v1(\.\w+)?|\.studies\.paths\.environments)?")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a program in a folder of its own, and return its variables."""
    monkeypatch.chdir(tmp_path)

    def run_program(code):
        (tmp_path / "example.py").write_text(code)
        return runpy.run_path("example.py")

    return run_program


def test_the_examples_import_only_what_is_promised():
    programs = [code for page in DOCS.rglob("*.md") for code in blocks(page, "python")]
    programs += [file.read_text() for file in ROOT.glob("examples/**/*.py")]
    modules = {name for code in programs for name in re.findall(r"(?m)^(?:from|import) (stepwell[\w.]*)", code)}
    assert "stepwell.plugins" in modules
    assert [name for name in modules if not PUBLIC.fullmatch(name)] == []


def test_the_example_of_calibrating_runs(run, tmp_path):
    (tmp_path / "answers.csv").symlink_to(ROOT / "examples/fractions/answers.csv")
    assert run(blocks("integration/python.md", "python")[0])["learners"].theta.shape == (60,)


@pytest.mark.filterwarnings("ignore:the log frame")
def test_the_example_of_frames_runs(run, tmp_path):
    (tmp_path / "answers.csv").symlink_to(ROOT / "examples/fractions/answers.csv")
    assert run(blocks("integration/python.md", "python")[1])["learners"].shape == (60, 3)


def test_the_example_of_a_receiver_takes_an_event_once(run):
    receive, secret, seen = run(blocks("integration/webhooks.md", "python")[0])["receive"], new_secret(), set()
    headers = signed_headers([secret], "first", time.time(), b'{"type": "webhook.test"}')
    events = [receive(secret, headers, b'{"type": "webhook.test"}', seen) for _ in range(2)]
    assert events == [{"type": "webhook.test"}, None]


def test_the_example_of_a_selector_chooses_a_question(run, monkeypatch):
    monkeypatch.setitem(SELECTORS._built_in, "nearest", run(blocks("integration/python.md", "python")[2])["Nearest"])
    model, nothing = CourseModel.of(sample_content(), true_parameters()), np.zeros((1, 0), dtype=np.int32)
    step = CatEngine(model, "nearest").decide(nothing, nothing, Blueprint(), np.random.default_rng(0))
    assert step.item[0] == np.abs(model.parameters.b).argmin()


def test_the_example_of_an_environment_runs(run):
    (code,) = blocks("guides/studies.md", "python")
    assert run(code)["gained"] > 0
