import csv
import html
import io
import re

import polars as pl

from stepwell.client import Client
from stepwell.client.archive import load_course, save_course
from stepwell.course.content import Content
from stepwell.course.items import Item
from tests.support.accessibility import findings
from tests.support.browser import PHONE, overflow
from tests.support.gateway import http_to, new_course, ok
from tests.support.learner_pages import SUMS_ONLY, Class, from_now

PASTED = "Student ID\tName\tGroup\n007\t=Ada <b>\tLab A\na/b\tJosé Núñez\tLab B"


def names_in(reply):
    assert reply.status_code == 200, reply.text
    return [html.unescape(name) for name in re.findall(r'<th scope="row"[^>]*><a [^>]*>([^<]*)', reply.text)]


def rows_of(reply):
    assert reply.content.startswith("\ufeff".encode())
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def add_list(http, course, text):
    shown = http.post(f"{course}/class/add", data={"list": text, "do": "add"})
    assert shown.status_code == 200, "A list is shown before it is added."
    digest = re.search(r'name="checked" value="(\w+)"', shown.text)[1]
    return http.post(f"{course}/class/add", data={"list": text, "do": "add", "checked": digest}, follow_redirects=True)


def sit(http, api, assignment, learner, score):
    started = ok(http.post(f"{api}/learners/{learner}/assignments/{assignment}/attempts", json={}))
    path = f"{api}/tests/{started['attempt']['test_id']}"
    test = ok(http.get(path))["test"]
    while test.get("question"):
        test = ok(http.post(f"{path}/answers", json={"version": test["version"], "answer": {"score": score}}))["test"]
    ok(http.get(f"{api}/learners/{learner}/assignments/{assignment}/attempts/1"))


def test_a_pasted_class_gets_links_that_work_with_keys(keyed):
    with http_to(keyed, keyed.keys["manage-a"]) as api, http_to(keyed) as teacher, http_to(keyed) as learner:
        course = new_course(api, "a").removeprefix("/v1")
        teacher.post("/sign-in", data={"key": keyed.keys["manage-a"]})
        bad = teacher.post(f"{course}/class/add", data={"list": "id,name\n,Ada"})
        assert (bad.status_code, "has no id" in bad.text, "id,name\n,Ada</textarea>" in bad.text) == (400, True, True)
        assert names_in(add_list(teacher, course, PASTED)) == ["=Ada <b>", "José Núñez"]
        ada, jose = rows_of(teacher.post(f"{course}/class/links"))
        assert (ada["Learner"], ada["Name"], jose["Groups"]) == ("007", "'=Ada <b>", "Lab B")
        assert jose["Link"] in teacher.get(f"{course}/class/members/a%2Fb").text

        assert teacher.get(f"{course}/learners/007/erase").status_code == 200

        scanned = learner.get(jose["Link"] + ".")
        assert (scanned.status_code, "José" in scanned.text, "set-cookie" in scanned.headers) == (200, False, False)
        home = learner.post(jose["Link"]).headers["location"]
        assert "José Núñez" in learner.get(home).text
        for page in ("gradebook", "gradebook/download", "grid", "class", "class/members/007", "terms"):
            assert learner.get(f"{home.removesuffix('/learn')}{course}/{page}").status_code == 403
        teacher.post(f"{course}/class", data={"learner:a/b": "on", "do": "remove"})
        assert learner.get(home).status_code == 410
        assert "no longer in this class" in learner.post(jose["Link"]).text
        assert [learner.get(path).status_code for path in (ada["Link"][:-1], "/link/")] == [404, 404]
    with http_to(keyed, keyed.keys["deliver-a"]) as deliver:
        assert deliver.post(f"/v1{course}/links", json={}).status_code == 403


async def test_a_link_goes_on_working_when_its_course_moves(running, keyed, http, tmp_path):
    school = Class(http)
    path = school.link()
    async with Client(running.server) as old, Client(keyed.server, key=keyed.keys["all"]) as new:
        await save_course(old, school.name, tmp_path / "course.zip")
        await load_course(new, tmp_path / "course.zip", f"{school.name}-copy")
        with http_to(keyed) as learner:
            assert learner.post(path).status_code == 404
            await load_course(new, tmp_path / "course.zip")
            assert "Ann Archer" in learner.post(path, follow_redirects=True).text


def test_the_gradebook_downloads_whole_and_as_it_is_sorted(http):
    school = Class(http)
    course, many = f"/courses/{school.name}", [{"learner": f"s{n}"} for n in range(1001)]
    ok(http.post(f"{school.api}/members", json={"members": [*many, {"learner": "x", "name": "=1+1"}]}))
    quiz = school.assign("=Quiz", test=SUMS_ONLY | {"max_items": 3}, due=from_now(-5))
    school.assign("=Quiz", test=SUMS_ONLY)
    sit(http, school.api, quiz, "s1000", 1)
    sit(http, school.api, quiz, "bob", 0)

    order = {"sort": quiz, "down": "true"}
    page = http.get(f"{course}/gradebook", params=order)
    assert names_in(page)[:4] == ["s1000", "Bob Baker", "=1+1", "Ann Archer"]
    following = html.unescape(re.search(r'href="([^"]*)" rel="next"', page.text)[1])
    assert names_in(http.get(following))[0] == "s46"
    assert http.get(re.search(r'href="([^"]*/learners/s1000)"', page.text)[1]).status_code == 200
    assert names_in(http.get(f"{course}/gradebook", params={"state": "late", "q": "BAK"})) == ["Bob Baker"]

    rows = rows_of(http.get(f"{course}/gradebook/download", params=order))
    assert (len(rows), [row["Name"] for row in rows[:3]]) == (1004, ["", "Bob Baker", "'=1+1"])
    assert [row["'=Quiz (state)"] for row in rows[:3]] == ["late", "late", "missing"]
    assert float(rows[0]["'=Quiz (%)"]) == float(rows[0]["Mean (%)"]) > 50
    assert rows[0]["'=Quiz (2) (%)"] == ""
    book = http.get(f"{course}/gradebook/download", params={"format": "xlsx", "state": "missing"})
    sheet = pl.read_excel(book.content)
    assert (sheet.height, sheet["Name"][0]) == (1002, "=1+1")


def test_a_grid_of_200_concepts_leads_to_what_a_learner_lacks(http):
    items = tuple(Item(f"q{n}", (f"c&{n}",), "Type 1.", answer="1") for n in range(200))
    school = Class(http, Content(items, (("c&5", "c&150"),)))
    course, wrong = f"/courses/{school.name}", [{"learner": "bob", "item": item, "score": 0} for item in ("q5", "q150")]
    ok(http.post(f"{school.api}/responses", json={"responses": wrong}))
    page = http.get(f"{course}/grid", params={"sort": "name"})
    assert ("Concepts 1 to 20 of 200" in page.text, page.text.count('<td class="level-none"')) == (True, 38)
    assert re.findall(r'title="c&amp;(\d+)"', page.text)[:3] == ["5", "150", "0"]
    gaps = http.get(html.unescape(re.findall(r'<td class="level-weak"><a href="([^"]*)"', page.text)[1])).text
    assert "practise c&amp;5 first" in gaps.lower()
    form = http.get(html.unescape(re.search(r'href="([^"]*)">Set practice', gaps)[1])).text
    assert 'value="c&amp;5" checked' in form
    assert names_in(http.get(f"{course}/grid/concepts"))[:3] == ["c&5", "c&150", "c&0"]


def test_a_concept_leads_to_who_lacks_it(http):
    school = Class(http, Content(tuple(Item(f"q{n}", ("a/b",), f"Type {n}.", answer=str(n)) for n in range(4))))
    ok(http.post(f"{school.api}/members", json={"members": [{"learner": name} for name in ("al", "cy")]}))
    scores = {"ann": [1, 0], "bob": [0], "cy": [1] * 4}
    answers = [{"learner": who, "item": f"q{n}", "score": one} for who in scores for n, one in enumerate(scores[who])]
    ok(http.post(f"{school.api}/responses", json={"responses": answers}))
    grid = http.get(f"/courses/{school.name}/grid").text
    page = http.get(html.unescape(re.search(r'class="concept"><a href="([^"]*)"', grid)[1]))
    assert names_in(page) == ["Bob Baker", "Ann Archer", "al"]
    assert "1 mastered, 2 not yet, and 1 not assessed" in page.text
    assert http.get(f"/courses/{school.name}/grid/concepts/other").status_code == 404


def test_a_class_comes_from_a_file(http):
    course, book = f"/courses/{Class(http).name}", io.BytesIO()
    pl.DataFrame({"Student ID": [20260001, 20260002], "Name": ['Núñez, José "Pepe"', "Zoë"]}).write_excel(book)
    saved = 'Student ID;Name\r\n20260001;"Núñez, José ""Pepe"""\r\n20260002;Zoë\r\n'.encode("utf-16")
    for data in (book.getvalue(), saved):
        shown = http.post(f"{course}/class/file", files={"file": ("class", data)}).text
        text = html.unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", shown, re.DOTALL)[1])
        form = {"list": "\r\n".join(text.splitlines()), "checked": re.search(r'"checked" value="(\w+)"', shown)[1]}
        assert http.post(f"{course}/class/add", data=form | {"do": "add"}).status_code == 303
        assert names_in(http.get(f"{course}/class?q=2026000")) == ['Núñez, José "Pepe"', "Zoë"]
    for data, problem in ((b"PK\3\4", "not a readable workbook"), (b"a\n" * 2**21, "larger than"), (b"", "no learner")):
        refusal = http.post(f"{course}/class/file", files={"file": ("class", data)})
        assert (refusal.status_code, problem in refusal.text) == (400, True)


def test_a_platforms_learner_is_shown_and_found_by_name(http):
    school, zoe, ed = Class(http), "lti-" + "ed" * 12, "lti-" + "0" * 24
    course, members = f"/courses/{school.name}", [{"learner": zoe, "name": "Zoë Li"}, {"learner": ed, "name": "Ed Po"}]
    ok(http.post(f"{school.api}/members", json={"members": members}))
    quiz = school.assign(test=SUMS_ONLY | {"max_items": 1})
    sit(http, school.api, quiz, zoe, 1)
    sit(http, school.api, quiz, ed, 1)
    for page in ("learners", "class", "gradebook"):
        found = [names_in(http.get(f"{course}/{page}", params={"q": words})) for words in ("li ZOE", "ed", zoe)]
        assert found == [["Zoë Li"], ["Ed Po"], ["Zoë Li"]]
        assert f">{zoe}<" not in http.get(f"{course}/{page}").text
    pages = [http.get(f"{course}/learners/{zoe}{end}") for end in ("", "/erase")]
    forms = {"tests": {"length": 1}, "paths": {"goal": "add"}, "dialogues": {"item": "stepped"}, "extra-time": {}}
    for kind, form in forms.items():
        pages.append(http.post(f"{course}/{kind}", data=form | {"learner": "zoe li"}, follow_redirects=True))
        assert f"/learners/{zoe}" in pages[-1].text
    assert all("Zoë Li" in page.text and f">{zoe}<" not in page.text for page in pages)

    ok(http.put(f"{school.api}/members/{ed}", json={"name": "Zoe Li"}))
    assert "Several learners are called" in http.post(f"{course}/extra-time", data={"learner": "Zoe Li"}).text
    ok(http.put(f"{school.api}/members/{ed}", json={"name": "bob"}))
    assert "learner=bob" in http.post(f"{course}/extra-time", data={"learner": "bob"}).headers["location"]


def test_a_term_is_run_in_a_browser(running, http, browse):
    school, page = Class(http), browse(running.http, **PHONE)
    school.assign(test=SUMS_ONLY, due=from_now(-5))
    school.master_long_ago("add")
    for path in ("gradebook", "grid", "grid/learners/ann", "grid/concepts/add", "terms"):
        page.goto(f"/courses/{school.name}/{path}")
        assert (findings(page), overflow(page)) == ([], 0), path
    page.get_by_label("Name", exact=True).fill("Autumn")
    page.get_by_role("button", name="Start the term").click()
    page.get_by_role("link", name="Add learners").click()
    page.get_by_label("The list").fill(PASTED)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Add 2 learners").click()
    page.get_by_role("link", name="José Núñez").click()
    page.get_by_role("button", name="Make a link").click()
    page.goto(page.locator(".link-address").inner_text())
    page.get_by_role("button", name="Open my assignments").click()
    page.wait_for_url("**/learn")
