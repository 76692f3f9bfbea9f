import json
import uuid
from collections import Counter
from urllib.parse import quote

import tincan

from tests.support.calls import eventually
from tests.support.gateway import http_to, new_course, ok

VERSION = {"X-Experience-API-Version": "1.0.3"}
VERBS = "http://adlnet.gov/expapi/verbs/"
A, B = "https://a.example", "https://b.example"


def answered(item="add-1", success=True, **more):
    parts = {"actor": {"mbox": "mailto:a@example.org"}, "verb": {"id": f"{VERBS}answered"}, "object": {"id": item}}
    return parts | {"result": {"success": success}} | more


def send(http, course, statements):
    return http.post(course.replace("/v1/courses", "/xapi") + "/statements", json=statements, headers=VERSION)


def stored(http, course):
    return ok(http.get(f"{course}/responses"))["responses"]


def test_tincan_sends_and_voids_statements_with_a_key(keyed):
    with http_to(keyed, keyed.keys["manage-a"]) as http:
        course = new_course(http, "a")
        endpoint = keyed.http + course.replace("/v1/courses", "/xapi")
        store = tincan.RemoteLRS(endpoint=endpoint, username="any", password=keyed.keys["deliver-a"])
        first, second = (tincan.Statement(answered(f"add-{n}", bool(n))) for n in range(2))
        with_id = tincan.Statement(answered("add-2", id=str(uuid.uuid4())))
        assert "1.0.3" in store.about().content.version
        assert store.save_statements([first, second]).success
        assert store.save_statement(with_id).success
        voiding = tincan.Statement(actor=first.actor, verb={"id": f"{VERBS}voided"})
        voiding.object = tincan.StatementRef(id=with_id.id)
        assert store.save_statement(voiding).success
        assert [(one["response"]["item"], one["response"]["score"], one["voided"]) for one in stored(http, course)] == [
            ("add-0", 0, False),
            ("add-1", 1, False),
            ("add-2", 1, True),
        ]
        for password, status in [("wrong", 401), (keyed.keys["deliver-b"], 403)]:
            stranger = tincan.RemoteLRS(endpoint=endpoint, username="any", password=password)
            assert stranger.save_statement(tincan.Statement(answered())).response.status == status


def test_a_known_id_counts_once_and_with_other_content_is_a_conflict(http):
    course, statement = new_course(http), answered(id=str(uuid.uuid4()))
    assert ok(send(http, course, statement)) == ok(send(http, course, [statement])) == [statement["id"]]
    conflict = send(http, course, [answered("add-2"), statement | {"result": {"success": False}}])
    assert (conflict.status_code, conflict.headers["X-Experience-API-Version"]) == (409, "1.0.3")
    assert len(stored(http, course)) == 1


def voiding(statement):
    return answered(verb={"id": f"{VERBS}voided"}, object={"objectType": "StatementRef", "id": statement["id"]})


def on_site(site, name="007"):
    actor = {"account": {"homePage": site, "name": name}}
    return answered(actor=actor, id=str(uuid.uuid4()), timestamp="2024-01-31T14:05:00Z")


def upload(http, course, statements):
    return ok(http.post(f"{course}/import", files={"log": ("statements.json", json.dumps(statements))}))


def learners(http, course):
    return Counter(one["response"]["learner"] for one in stored(http, course))


def test_a_statement_that_arrives_after_its_voiding_is_void(http):
    course, late = new_course(http), on_site(A)
    for statement in (voiding(late), late, late):
        ok(send(http, course, statement))
    assert [one["voided"] for one in stored(http, course)] == [True]
    assert ok(http.get(f"{course}/learners/007"))["mastery"] == ok(http.get(f"{course}/learners/new"))["mastery"]


def test_only_a_key_that_manages_voids_history_in_advance(keyed):
    with http_to(keyed, keyed.keys["manage-a"]) as manager, http_to(keyed, keyed.keys["deliver-a"]) as deliverer:
        course, first, second = new_course(manager, "a"), on_site(A, "first"), on_site(A, "second")
        ok(send(deliverer, course, voiding(first)))
        ok(send(manager, course, voiding(second)))
        upload(manager, course, [first, second])
        assert [one["voided"] for one in stored(manager, course)] == [False, True]


def test_one_name_on_two_sites_is_two_learners_by_route_and_by_file(http):
    course, first, second = new_course(http), on_site(A), on_site(B)
    for statement in (first, second, on_site("http://A.example/"), on_site(B, "008")):
        ok(send(http, course, statement))
    done = upload(http, course, [second, first, on_site(B)])
    assert (done["stored"], done["duplicates"]) == (1, 2)
    assert learners(http, course) == {"007": 2, f"007@{B}": 2, "008": 1}


def test_learners_that_were_stored_without_a_site_stay_the_same(http):
    course, first, merged, apart = new_course(http), on_site(A), on_site(B), on_site(B, "008")
    old = [(first, "007"), (merged, "007"), (on_site(A), "008"), (apart, f"008@{B}")]
    responses = [{"id": one["id"], "learner": who, "item": "add-1", "score": 1} for one, who in old]
    ok(http.post(f"{course}/responses", json={"responses": responses}))
    ok(send(http, course, [on_site(B), first, merged, on_site(B, "008"), on_site(A, "008")]))
    assert learners(http, course) == {"007": 2, f"007@{B}": 1, "008": 2, f"008@{B}": 2}


def test_erasing_one_sites_learner_leaves_the_other_and_lets_neither_back(http):
    course, first, second = new_course(http), on_site(A), on_site(B)
    ok(send(http, course, [first, second]))
    ok(http.delete(f"{course}/learners/007"))
    ok(send(http, course, [first, on_site(B)]))
    assert learners(http, course) == {f"007@{B}": 2}
    ok(http.delete(f"{course}/learners/{quote(f'007@{B}', safe='')}"))
    ok(send(http, course, [second, first]))
    assert not stored(http, course)


def test_one_bad_statement_rejects_the_batch(http):
    course = new_course(http)
    reply = send(http, course, [answered(), answered(timestamp="yesterday")])
    assert (reply.status_code, stored(http, course)) == (400, [])
    assert reply.json()["message"].startswith("Statement 2: The timestamp")
    assert http.post(reply.url, json=answered()).status_code == 400


def held(http, course):
    return {item["id"]: item["responses"] for item in ok(http.get(f"{course}/statistics"))["held"]}


def test_an_unknown_item_is_added_only_by_a_key_that_manages(keyed):
    with http_to(keyed, keyed.keys["manage-a"]) as manager, http_to(keyed, keyed.keys["deliver-a"]) as deliverer:
        course = new_course(manager, "a")
        ok(send(deliverer, course, answered("theirs")))
        ok(send(manager, course, answered("ours")))
        assert [one["response"]["item"] for one in stored(manager, course)] == ["ours"]
        assert held(manager, course) == {"theirs": 1}


async def test_a_batch_keeps_its_known_items_and_the_others_count_once_they_exist(keyed):
    with http_to(keyed, keyed.keys["manage-a"]) as manager, http_to(keyed, keyed.keys["deliver-a"]) as deliverer:
        course = new_course(manager, "a")
        accounts = [(A, "007"), (B, "007"), (A, "erased"), (A, "voided")]
        waiting = [on_site(*account) | {"object": {"id": "<new>"}} for account in accounts]
        batch = [*waiting, answered(id="known"), answered("never", id="never")]
        for _ in range(2):
            reply = send(deliverer, course, batch)
            assert (len(ok(reply)), reply.headers["Stepwell-Held-Statements"]) == (6, "5")
        assert (len(stored(manager, course)), held(manager, course)) == (1, {"<new>": 4, "never": 1})
        assert send(deliverer, course, waiting[0] | {"result": {"success": False}}).status_code == 409

        manager.post("/sign-in", data={"key": keyed.keys["manage-a"]})
        assert "&lt;new&gt; (4 responses)" in manager.get(course.removeprefix("/v1")).text

        ok(send(deliverer, course, voiding(waiting[3])))
        ok(manager.delete(f"{course}/learners/erased"))
        assert held(manager, course) == {"<new>": 3, "never": 1}
        ok(manager.patch(course, json={"content": {"items": [{"id": "<new>"}]}}))

        async def released():
            return held(manager, course) == {"never": 1}

        await eventually(released)
        late = [(one["response"], one["voided"]) for one in stored(manager, course)]
        assert {(one["learner"], one["time"], void) for one, void in late if one["item"] == "<new>"} == {
            (learner, "2024-01-31T14:05:00Z", learner == "voided") for learner in ("007", f"007@{B}", "voided")
        }


def test_moodles_statements_are_all_accepted_and_their_file_then_adds_nothing(http, data):
    course = new_course(http)
    statements = [one for file in sorted(data.glob("xapi/**/*.json")) for one in json.loads(file.read_text())]
    statements = [{"timestamp": "2024-01-31T14:05:00Z"} | one for one in statements]
    assert len(ok(send(http, course, statements))) == len(statements)
    imported = ok(http.post(f"{course}/import", files={"log": ("statements.json", json.dumps(statements))}))
    assert imported["stored"] == 0 < imported["duplicates"] == len(stored(http, course))
