"""The tutorials' commands and the other pages' curl scripts, run as they are written but for the port."""

import json

import pytest

from deploy.local.cluster import NO_REFITS
from tests.docs.pages import ROOT, blocks, run_script
from tests.support.gateway import http_to, ok
from tests.support.processes import Up

pytestmark = pytest.mark.server

COURSE = "/v1/courses/fractions"
SETUP = ["make install\n. .venv/bin/activate\nstepwell up\n", ". .venv/bin/activate\n"]


@pytest.fixture
def up(tmp_path):
    """A new `stepwell up`, which stands for a tutorial's setup."""
    with Up(tmp_path / "stepwell-data", **NO_REFITS) as started:
        yield started


def follow(page, up, typed=""):
    """Run each step after the setup, check that the output has the lines that the page shows, and return it."""
    scripts = blocks(page, "sh")
    assert scripts[0] == SETUP[0]
    output = "".join(run_script(script, up, ROOT, typed) for script in scripts if script not in SETUP)
    printed = [line.split() for line in output.splitlines()]
    shown = "".join(blocks(page, "text")).splitlines()
    assert shown
    assert [line for line in shown if line.split() not in printed] == [], output
    return output


def test_a_teacher_gets_from_a_file_to_an_adaptive_test(up):
    (excerpt,) = blocks("tutorials/teacher.md", "csv")
    assert (ROOT / "examples/fractions/answers.csv").read_text().startswith(excerpt)
    output = follow("tutorials/teacher.md", up, typed="1\n" * 4)
    assert "Question 4 of at most 4" in output
    assert " right out of 4" in output


def test_an_integrator_imports_tests_recommends_tutors_and_uses_the_standards(up):
    def last_reply(script):
        return json.loads(run_script(script, up, ROOT).splitlines()[-1])

    output = follow("tutorials/integrator.md", up)
    (recording,) = blocks("integration/api.md", "sh")
    session, statement = blocks("integration/standards.md", "sh")
    with http_to(up) as http:
        assert ok(http.get(f"{COURSE}/paths"))["paths"][0]["exercise"]["reason"] in output
        assert [one["response"]["item"] for one in last_reply(recording)["responses"]] == ["half"]
        test = ok(http.get(f"{COURSE}/tests/{last_reply(session)['sessionIdentifier']}"))["test"]
        assert (test["learner"], test["settings"]["max_items"]) == ("010", 5)
        (sent,) = last_reply(statement)
        assert sent in [one["response"]["id"] for one in ok(http.get(f"{COURSE}/responses?learner=007"))["responses"]]
