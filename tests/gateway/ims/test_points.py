"""TAO's client sends SCORE alone, and a null for the learner."""

import pytest

from stepwell.course.content import Content
from stepwell.course.files import read_course
from stepwell.course.items import Item, Parameters, Threshold
from stepwell.v1.psychometrics_pb2 import CorrectResponseRequest
from tests.gateway.ims.tao import Session, failure, item_result, new_section
from tests.support.calls import answer, edit, eventually, start_test

THIRDS = Parameters(1.5, 0, thresholds=(Threshold(1 / 3, -1), Threshold(2 / 3, 0), Threshold(1, 1)))
TWO_POINTS = """<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p2" identifier="primes" title="Primes">
<responseDeclaration identifier="RESPONSE" cardinality="multiple" baseType="identifier">
<correctResponse><value>a</value><value>b</value></correctResponse>
<mapping defaultValue="-1" lowerBound="0"><mapEntry mapKey="a" mappedValue="1"/><mapEntry mapKey="b" mappedValue="1"/>
</mapping></responseDeclaration>
<outcomeDeclaration identifier="SCORE" cardinality="single" baseType="float"/>
<itemBody><choiceInteraction responseIdentifier="RESPONSE" maxChoices="0"><prompt>Which are prime?</prompt>
<simpleChoice identifier="a">two</simpleChoice><simpleChoice identifier="b">three</simpleChoice>
<simpleChoice identifier="c">four</simpleChoice></choiceInteraction></itemBody>
<responseProcessing template="http://www.imsglobal.org/question/qti_v2p2/rptemplates/map_response"/>
</assessmentItem>"""


def scores_of(http, course, *points):
    """The stored score of a one-item session for each of the points, in turn."""
    section, scores = new_section(http, course, max_items=1), []
    for given in points:
        session = Session(http, section)
        session.submit(SCORE=given)
        scores.append(http.get(f"/v1/courses/{course}/tests/{session.id}").json()["test"]["asked"][0]["score"])
    return scores


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("item.xml", TWO_POINTS),
        ("items.csv", "item,a,b,points\nprimes,1,0,2\n"),
        ("items.csv", "item,a,b,Max score\nprimes,1,0,2\n"),
        ("bank.yaml", "items: [{id: primes, points: 2}]"),
    ],
    ids=["qti", "points", "max", "yaml"],
)
async def test_one_point_of_two_is_half_where_the_bank_has_the_maximum(http, client, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    course = (await edit(client, read_course(None, bank=tmp_path / name).content)).name
    await edit(client, Content((Item("primes", ("primes",)),)), course)
    assert scores_of(http, course, 1, 2, 0, -1) == [0.5, 1, 0, 0]


async def test_with_no_maximum_an_item_is_out_of_the_most_that_was_sent(http, client):
    course, other = [(await edit(client, Content((Item("only"),)))).name for _ in range(2)]
    assert scores_of(http, course, 2, 1, 0.5, 2) == [1, 0.5, 0.25, 1]
    assert scores_of(http, other, 1) == [1]


async def test_earlier_points_are_marked_again_when_the_maximum_shows_unless_a_teacher_has(http, client):
    course = (await edit(client, Content((Item("only"),)))).name
    section, tests = new_section(http, course, max_items=1), []

    def send(points):
        (session := Session(http, section)).submit(SCORE=points)
        tests.append(f"/v1/courses/{course}/tests/{session.id}")

    def asked():
        return [http.get(address).json()["test"]["asked"][0] for address in tests]

    async def become(*scores):
        async def have():
            return [one["score"] for one in asked()] == list(scores)

        await eventually(have, 60)

    for points in (1, 0, 1):
        send(points)
    await client.correct_response(
        CorrectResponseRequest(course=course, response_id=asked()[2]["response_id"], score=0.9)
    )
    send(2)
    await become(0.5, 0, 0.9, 1)
    await edit(client, Content((Item("only", points=4),)), course)
    await start_test(client, course)
    send(3)
    await become(0.25, 0, 0.9, 0.5, 0.75)


async def test_a_graded_item_that_gets_points_is_out_of_its_levels(http, client):
    course = (await edit(client, Content((Item("only", parameters=THIRDS),)))).name
    assert scores_of(http, course, 2, 1, 3) == pytest.approx([2 / 3, 1 / 3, 1])


async def test_points_beyond_the_banks_are_refused_until_it_is_corrected(http, client):
    course = (await edit(client, Content((Item("only", points=2),)))).name
    session = Session(http, new_section(http, course, max_items=1))
    assert "out of 2" in failure(session.post(session.body(item_result("only", SCORE=3))))
    await edit(client, Content((Item("only", points=3),)), course)

    async def is_taken():
        return session.post(session.body(item_result("only", SCORE=3))).is_success

    await eventually(is_taken, 20)


async def test_a_whole_test_in_points_with_no_learner_gives_the_ability_of_its_shares(http, client):
    items = tuple(Item(f"q{n}", parameters=THIRDS, points=3 * (1 + n % 2)) for n in range(6))
    course, alike = (await edit(client, Content(items))).name, {"max_items": 4, "max_exposure": 1, "seed": 1}
    session, native = Session(http, new_section(http, course, **alike)), await start_test(client, course, **alike)
    for thirds in (1, 3, 0, 2):
        session.submit(SCORE=thirds * (1 + int(session.item[1]) % 2))
        native = await answer(client, native, score=thirds / 3)
    assert (session.item, session.outcomes["THETA"]) == (None, pytest.approx(native.ability.theta))
