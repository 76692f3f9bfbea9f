"""Trials and real learners, the lists' controls, the methods on offer, and the words of every form's errors."""

import ast
import html
import re
from pathlib import Path

import pytest

import stepwell
from stepwell.cat import SELECTORS
from stepwell.learners import LEARNER_MODELS
from stepwell.paths import POLICIES
from stepwell.runtime import methods
from stepwell_gateway.console.rendering.environment import _environment
from stepwell_gateway.console.rendering.page_words import in_page_words
from tests.support.calls import unique
from tests.support.gateway import http_to, new_course, ok

STARTS = {"tests": {"length": "3", "selector": "mfi"}, "paths": {"goal": "add"}, "dialogues": {"item": "stepped"}}
JARGON = re.compile(r"--[a-z]|\b[a-z]+_[a-z_]+\b|stepwell [a-z]|STEPWELL_|pip install|Input should|`")


@pytest.fixture
def pages(http):
    return new_course(http).removeprefix("/v1")


def post(http, address, **fields):
    return http.post(address, data={"request_id": unique("form"), **fields}, follow_redirects=True)


def alert(page):
    return html.unescape(re.search(r'role="alert">(.*?)</p>', page.text, re.DOTALL)[1])


def link(page, words):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{words}<', page.text)[1])


@pytest.mark.parametrize("kind", STARTS)
def test_a_session_is_a_trial_unless_its_own_form_names_a_learner(http, keyed, pages, kind):
    (form,) = [one for one in http.get(f"{pages}/{kind}").text.split("<form") if 'name="learner"' in one]
    assert "Start " in form
    # What the form says counts, and not the address that it came from.
    assert "Trial: nothing is stored" in post(http, f"{pages}/{kind}?learner=bob", **STARTS[kind], learner=" ").text
    assert "Trial: " not in post(http, f"{pages}/{kind}?learner=bob", **STARTS[kind], learner="ada").text
    assert [one["learner"] for one in ok(http.get(f"/v1{pages}/{kind}"))[kind]] == ["ada"]

    with http_to(keyed, keyed.keys["manage-a"]) as manager, http_to(keyed) as browser:
        theirs = new_course(manager, "a").removeprefix("/v1")
        browser.post("/sign-in", data={"key": keyed.keys["deliver-a"]})
        assert browser.get(f"{theirs}/{kind}").status_code == 200
        assert "Trial: nothing is stored" in post(browser, f"{theirs}/{kind}", **STARTS[kind]).text


def test_the_tutor_pages_through_every_problem_and_searches_them(http, pages):
    def problems(page):
        return re.findall(r'name="item" value="(.*?)"', page.text)

    found = problems(page := http.get(f"{pages}/dialogues"))
    while 'rel="next"' in page.text:
        found += problems(page := http.get(link(page, "Next")))
    assert len(set(found)) == len(found) == 22
    for query, wanted in [("q=PRIME", ["choice"]), ("q=Stepp", ["stepped"]), ("q=multiply+103", ["multiply-3"])]:
        assert problems(http.get(f"{pages}/dialogues?{query}")) == wanted
    assert problems(http.get(f"{pages}/dialogues?q=103&concept=add")) == ["add-3"]
    assert "No problem matches" in http.get(f"{pages}/dialogues?q=geography").text


def test_learners_are_sorted_by_a_heading_and_a_search_keeps_the_order(http, pages):
    scores = {"Maria": 0.0, "MARK": 1.0, "omar": 0.5, "zoe": 1.0}
    given = [
        {"learner": who, "item": f"add-{n}", "score": int(n < 4 * scores[who])} for who in scores for n in range(4)
    ]
    ok(http.post(f"/v1{pages}/responses", json={"responses": given}))
    page = http.get(f"{pages}/learners?q=mar")
    for wanted in (["Maria", "omar", "MARK"], ["MARK", "omar", "Maria"]):
        page = http.get(link(page, "Ability"))
        assert re.findall(r'<th scope="row"[^>]*>\s*<a[^>]*>(.*?)</a>', page.text) == wanted
    assert 'type="hidden" name="sort" value="ability"' in page.text


def test_an_order_number_is_not_exported_as_a_date(http, pages):
    given = [{"learner": "007", "item": "add-1", "score": 1, "time": "1970-01-01T00:00:05Z"}]
    ok(http.post(f"/v1{pages}/responses", json={"responses": given, "history": True}))
    (listed,), (who,) = (ok(http.get(f"/v1{pages}/{kind}"))[kind] for kind in ("responses", "learners"))
    assert (listed["log_time"], who["last_log_time"], listed["response"]["time"]) == (5, 5, given[0]["time"])
    (stored,) = http.get(f"{pages}/learners/007/export").json()["responses"]
    assert (stored["response"]["log_time"], "time" in stored["response"]) == (5, False)
    assert "1970" not in http.get(f"{pages}/learners?sort=activity").text.replace(pages.split("/")[-1], "")


async def test_methods_that_need_torch_cannot_be_chosen_where_it_is_missing(monkeypatch):
    monkeypatch.setattr(methods, "has_torch", lambda: False)
    offered = [one for kind in (SELECTORS, POLICIES, LEARNER_MODELS) for one in await methods.list_methods(kind)]
    options = _environment().get_template("parts.html").module.method_options(offered, "ncat")
    disabled = re.findall(r" disabled>(.*?) \(needs torch\)", options)
    assert disabled == ["bobcat", "ncat", "gru4rec", "dqn", "actor-critic", "cseal", "kes"]
    assert " selected" not in options


@pytest.mark.parametrize(
    ("place", "field", "given", "said"),
    [
        ("tests", "length", "0", "The number of questions is 0"),
        ("tests", "length", "501", "The number of questions is 501"),
        ("tests", "length", "9" * 12, "The number of questions is too large"),
        ("tests", "time_limit", "99999", "The time limit is 99,999 minutes"),
        ("tests", "attempts", "99999", "The number of attempts allowed is 99,999"),
        ("tests", "pass_mark", "70", "The pass mark is 70"),
        ("tests", "time_limit", "-1", "The time limit is -1 minutes"),
        ("tests", "attempts", "1.5", "The number of attempts must be a whole number"),
        ("tests", "pass_mark", "half", "The pass mark must be a number"),
        ("tests", "exam", "x" * 201, "The exam has 201"),
        ("tests", "learner", "x" * 201, "The learner has 201"),
        ("paths", "learner", "x" * 201, "The learner has 201"),
        ("dialogues", "learner", "x" * 201, "The learner has 201"),
        ("extra-time", "learner", "", "The learner is missing"),
        ("extra-time", "percent", "5000", "The percent of extra time is 5,000"),
        ("extra-time", "minutes", "1e+09", "The extra time is 1,000,000,000 minutes"),
        ("cohorts", "learners", "0", "The number of learners is 0"),
        ("cohorts", "learners", "many", "The number of learners must be a whole number"),
        ("cohorts", "exercises", "501", "The number of exercises is 501"),
        ("cohorts", "seed", "-1", "The seed must be a whole number"),
        ("cohorts", "name", "", "The cohort's name is missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_forms_error_is_in_the_forms_words_and_keeps_what_was_typed(http, pages, place, field, given, said):
    usual = {**STARTS, "extra-time": {"learner": "ada"}, "cohorts": {"name": unique()}}[place]
    page = post(http, f"{pages}/{place}", **usual | {field: given})
    assert (page.status_code, said in alert(page), JARGON.findall(alert(page))) == (400, True, []), alert(page)
    assert f'name="{field}" value="{given}"' in page.text


def test_an_error_page_names_no_parameter_or_command(http, pages):
    for address in ("/learners?after=x", "/learners?down=maybe", "/items?page=x", "/dialogues?after=x", "-gone"):
        page = http.get(pages + address)
        assert (page.is_client_error, JARGON.findall(alert(page))) == (True, []), alert(page)
    assert "out of date" in alert(post(http, f"{pages}/tests", **STARTS["tests"], request_id="x" * 201))


def messages_in(path):
    """The source's sentences, with a 1 for each value in them."""
    tree = ast.parse(path.read_text())
    left_out = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            left_out.update(node.values)
            yield "".join(part.value if isinstance(part, ast.Constant) else "1" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in left_out:
            yield node.value


def test_no_message_of_an_import_a_fit_or_a_test_reaches_a_page_with_a_field_flag_or_command():
    folders = ("course/files", "course/updates", "client/course_import", "measurement", "cat")
    sources = [path for folder in folders for path in Path(stepwell.__file__).parent.glob(f"{folder}/**/*.py")]
    messages = [one for path in sources for one in messages_in(path) if one.count(" ") > 3 and JARGON.search(one)]
    assert len(messages) > 20
    assert [shown for shown in map(in_page_words, messages) if JARGON.search(shown)] == []


def test_a_users_quoted_words_stay_as_they_are():
    quoted = "There is no item 'max_items --bank FILE', and "
    assert in_page_words(f"{quoted}max_items is 3.") == f"{quoted}the number of questions is 3."


def test_the_overview_leads_to_assignments_and_the_class(http, pages):
    ways = re.findall(r'<a class="card" href="(.*?)"', http.get(pages).text)
    assert {f"{pages}/assignments", f"{pages}/class"} < set(ways)
    assert {http.get(way).status_code for way in ways} == {200}
