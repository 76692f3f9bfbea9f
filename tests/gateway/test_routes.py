from datetime import datetime
from urllib.parse import quote

import pytest

from tests.support.calls import unique
from tests.support.gateway import new_course, ok

LOG = "learner,item,score\n" + "".join(f"l{n},q{m},{int(n % 5 > m)}\n" for n in range(30) for m in range(4))


@pytest.fixture
def course(http):
    return new_course(http)


def record(http, course, *learners, **options):
    responses = [{"learner": learner, "item": "add-1", "score": 1} for learner in learners]
    return http.post(f"{course}/responses", json={"responses": responses}, **options)


def test_a_log_is_imported_once_however_often_it_is_sent(http):
    course = f"/v1/courses/{unique()}"
    first, again = (ok(http.post(f"{course}/import", files={"log": ("a.csv", LOG)})) for _ in range(2))
    assert (first["stored"], again["stored"], again["duplicates"]) == (120, 0, 120)
    assert first["columns"] == {"learner": "learner", "item": "item", "score": "score"}
    assert ok(http.get(f"{course}/model"))["model"]["responses"] == 120
    assert len(ok(http.get(f"{course}/content"))["content"]["items"]) == 4


def test_importing_a_changed_score_corrects_the_earlier_one(http):
    course = f"/v1/courses/{unique()}"
    logs = [LOG + f"new,q1,{score}\n" for score in (0, 0, 1)]
    replies = [ok(http.post(f"{course}/import", files={"log": ("a.csv", log)})) for log in logs]
    assert [(reply["stored"], reply["corrected"]) for reply in replies] == [(121, 0), (0, 0), (0, 1)]
    assert "Corrected 1 response: 'new' on 'q1' from 0 to 1." in replies[2]["notes"]


def test_a_table_imported_over_an_item_keeps_its_steps(http):
    course = f"/v1/courses/{unique()}"
    document = "items: [{id: q, text: Halve 6., answer: 4, steps: [{text: Halve 2., answer: 1}]}]"
    ok(http.post(f"{course}/import", files={"bank": ("a.yaml", document)}))
    ok(http.post(f"{course}/import", files={"bank": ("a.csv", "item,text,answer\nq,Halve 6.,3")}))
    other = http.post(f"{course}/import", files={"bank": ("a.csv", "item,text,answer\nq,Double 7.,14")})
    assert (other.status_code, "would remove steps" in other.json()["detail"]) == (400, True)
    (item,) = ok(http.get(f"{course}/content"))["content"]["items"]
    assert (item["answer"], len(item["steps"])) == ("3", 1)


def test_a_file_that_cannot_be_read_is_named_and_makes_no_course(http):
    course = f"/v1/courses/{unique()}"
    reply = http.post(f"{course}/import", files={"log": ("../mine.csv", LOG + "l1,q1,perhaps\n")})
    assert (reply.status_code, http.get(course).status_code) == (400, 404)
    assert reply.json()["detail"].startswith("mine.csv")


def test_pages_hold_every_entry_once(http, course):
    learners = [f"l{number}" for number in range(7)]
    ok(record(http, course, *learners))
    for name, id_of in [("learners", lambda one: one["id"]), ("responses", lambda one: one["response"]["learner"])]:
        pages = [ok(http.get(f"{course}/{name}?page_size=3"))]
        while token := pages[-1]["next_page_token"]:
            pages.append(ok(http.get(f"{course}/{name}", params={"page_size": 3, "page_token": token})))
        assert [[id_of(one) for one in page[name]] for page in pages] == [learners[:3], learners[3:6], learners[6:]]


def test_a_retry_with_its_key_gets_the_first_reply_and_other_content_is_refused(http, course):
    key = {"Idempotency-Key": "once"}
    assert ok(record(http, course, "a", headers=key)) == ok(record(http, course, "a", headers=key))
    other = record(http, course, "b", headers=key)
    assert (other.status_code, "Idempotency-Key" in other.json()["detail"]) == (409, True)
    assert len(ok(http.get(f"{course}/responses"))["responses"]) == 1


def test_only_one_answer_to_a_question_counts(http, course):
    test = ok(http.post(f"{course}/tests", json={"learner": "a"}))["test"]
    answer = {"version": test["version"], "answer": {"score": 1}}
    first, second = (http.post(f"{course}/tests/{test['id']}/answers", json=answer) for _ in range(2))
    assert (first.status_code, second.status_code, second.json()["code"]) == (200, 409, "ABORTED")


def test_a_second_start_resumes_and_an_attempt_too_many_is_refused(http, course):
    start = {"learner": "a", "settings": {"max_attempts": 1}}
    first, again = (ok(http.post(f"{course}/tests", json=start)) for _ in range(2))
    assert (first["resumed"], again) == (False, first | {"resumed": True})
    ok(http.post(f"{course}/tests/{first['test']['id']}/end"))
    refused = http.post(f"{course}/tests", json=start)
    assert (refused.status_code, refused.json()["code"]) == (409, "FAILED_PRECONDITION")


def test_extra_time_moves_an_open_tests_deadline_and_is_exported(http, course):
    test = ok(http.post(f"{course}/tests", json={"learner": "a", "settings": {"time_limit_seconds": 600}}))["test"]
    place, given = f"{course}/learners/a/extra-time", {"extra_time": {"percent": 50, "seconds": 60}}
    assert ok(http.get(place)) == {"extra_time": {"percent": 0, "seconds": 0}}
    assert ok(http.put(place, json=given)) == given
    assert [http.put(place, json=wrong).status_code for wrong in ({}, {"extra_time": {"percent": -1}})] == [400, 400]
    assert ok(http.get(place)) == given
    later = ok(http.get(f"{course}/tests/{test['id']}"))["test"]
    before, after = (datetime.fromisoformat(one["deadline"]) for one in (test, later))
    assert (after - before).total_seconds() == pytest.approx(360, abs=0.01)
    assert ok(http.get(f"{course}/learners/a/export"))["extra_time"] == given["extra_time"]


@pytest.mark.parametrize("learner", ["https://example.org/u/1?x=%2F#y", "a b+c", "ünï/export", "007"])
def test_any_id_can_be_in_a_path(http, course, learner):
    ok(record(http, course, learner))
    assert ok(http.get(f"{course}/learners/{quote(learner, safe='')}"))["responses"] == 1


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "detail"),
    [
        ("POST", "/tests", '{"lerner": "a"}', 400, "Did you mean 'learner'"),
        ("POST", "/tests", "", 400, "learner is missing"),
        ("POST", "/tests", '{"learner": 7}', 400, "learner must be text"),
        ("POST", "/tests", '{"learner": "a", "settings": {"max_items": 1.5}}', 400, "settings.max_items must be"),
        ("POST", "/tests", '{"learner": "\\ud800"}', 400, "UTF-8"),
        ("POST", "/tests", '{"learner": NaN}', 400, "not JSON"),
        ("POST", "/import", "{}", 415, "multipart"),
        ("GET", "/learners?page_token=x", "", 400, "page_token"),
        ("GET", "/tests/none", "", 404, "no test"),
        ("GET", "/nothing", "", 404, "/openapi.json"),
        ("PUT", "", "", 405, "Allow"),
    ],
)
def test_an_error_is_a_problem_document_that_says_what_is_wrong(http, course, method, path, body, status, detail):
    reply = http.request(method, course + path, content=body)
    assert (reply.status_code, reply.json()["status"]) == (status, status)
    assert reply.headers["content-type"] == "application/problem+json"
    assert detail in reply.json()["detail"]


def test_a_response_can_be_voided(http, course):
    (response_id,) = ok(record(http, course, "a"))["response_ids"]
    ok(http.patch(f"{course}/responses/{response_id}", json={"voided": True}))
    assert ok(http.get(f"{course}/learners/a"))["ability"] == ok(http.get(f"{course}/learners/new"))["ability"]


def test_a_learners_export_has_all_that_is_theirs_and_nothing_of_anothers(http, course):
    for learner in ("mine", "another"):
        ok(record(http, course, learner))
        ok(http.post(f"{course}/tests", json={"learner": learner}))
        ok(http.post(f"{course}/paths", json={"learner": learner, "settings": {"goals": ["add"]}}))
        dialogue = ok(http.post(f"{course}/dialogues", json={"learner": learner, "item": "stepped"}))["dialogue"]
        said = {"version": dialogue["version"], "reply": f"Words of {learner}"}
        ok(http.post(f"{course}/dialogues/{dialogue['id']}/replies", json=said))
    reply = http.get(f"{course}/learners/mine/export")
    exported = ok(reply)
    assert (exported["format"], exported["state"]["responses"]) == (1, len(exported["responses"]))
    assert [len(exported[part]) for part in ("tests", "paths", "dialogues")] == [1, 1, 1]
    assert "Words of mine" in reply.text
    assert "another" not in reply.text.replace("another way", "")
