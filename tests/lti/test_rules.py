import base64
import hmac
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwell.errors import InputError
from stepwell.lti import advantage
from stepwell.lti.addresses import origin_of
from stepwell.lti.launches import read_launch
from stepwell.lti.people import Role, learner_id, role_in_course
from stepwell.lti.registration import Registration, read_configuration
from stepwell.lti.tokens import read_keys, verified_payload
from tests.support.platform import CLAIM, DEEP_LINKING, GRADEBOOK, launch_claims, rsa_key, sign

ISSUER = "https://lms.example.edu"
PLATFORM = Registration(ISSUER, "client", f"{ISSUER}/auth", "https://sso.example.edu/token", f"{ISSUER}/keys", ("1",))
LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "title", "lineitem"]), inner),
    max_leaves=3,
)


def launch(changes, **options):
    claims = launch_claims(ISSUER, "nonce", **options) | changes
    payload = json.dumps({name: value for name, value in claims.items() if value is not None}).encode()
    return read_launch(payload, PLATFORM, "nonce", time.time())


def encoded(part):
    return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"iss": "https://other.example.edu"}, "another issuer"),
        ({"aud": ["client", "other"]}, "another tool"),
        ({"azp": "other"}, "another tool"),
        ({"aud": "other", "azp": "client"}, "another tool"),
        ({"exp": 1}, "expired"),
        ({"exp": None}, "no exp"),
        ({"exp": "NaN"}, "no valid exp"),
        ({"iat": 2**40}, "future"),
        ({"nbf": 2**40}, "future"),
        ({"nonce": "other"}, "nonce"),
        ({"sub": None}, "no sub"),
        ({"sub": ""}, "no valid sub"),
        ({CLAIM + "version": "1.1"}, "no valid version"),
        ({CLAIM + "message_type": "LtiStartProctoring"}, "no valid message_type"),
        ({CLAIM + "roles": None}, "no roles"),
        ({CLAIM + "context": None}, "no context"),
        ({CLAIM + "deployment_id": None}, "no deployment_id"),
        ({CLAIM + "resource_link": None}, "no resource_link"),
        ({CLAIM + "message_type": "LtiDeepLinkingRequest"}, "no deep_linking_settings"),
    ],
)
def test_a_launch_is_refused_with_its_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        launch(changes)


def test_a_launch_may_take_the_liberties_that_platforms_take():
    names = {"name": None, "given_name": "Ann\n", "family_name": "Archer"}
    found = launch({"aud": ["other", "client"], "azp": "client", "sub": 7, CLAIM + "context": {"id": 3}, **names})
    assert (found.subject, found.full_name, found.course_title, found.assignment_id) == (
        "7",
        "Ann Archer",
        "Course 3",
        "",
    )


@given(st.sampled_from(sorted(launch_claims(ISSUER, ""))), JSON)
def test_any_value_in_a_claim_is_read_or_refused_in_words(name, value):
    try:
        found = launch({name: value})
        found.origins()
    except InputError:
        return
    assert "\0" not in found.subject + found.full_name + found.course_title + found.link.id + found.assignment_id


def test_a_launch_names_the_origins_of_all_its_services():
    settings = {DEEP_LINKING + "deep_linking_settings": {"deep_link_return_url": "https://a.example.edu:443/back"}}
    found = launch(settings | {GRADEBOOK: {"lineitems": "https://B.example.edu/items"}}, link=None)
    assert found.origins() == ["https://a.example.edu", "https://b.example.edu", ISSUER]


def test_only_an_rsa_signature_by_a_published_key_counts():
    key = rsa_key("first")
    keys = read_keys(json.dumps({"keys": [{"kty": "EC"}, {"kty": "RSA"}, key.as_dict(private=False)]}).encode())
    header, _, signature = (token := sign({"sub": "ann"})).split(".")
    assert json.loads(verified_payload(token, keys)) == {"sub": "ann"}
    shared = f"{encoded({'alg': 'HS256', 'kid': 'first'})}.{encoded({'sub': 'ann'})}"
    keyed_by_the_public_key = hmac.digest(key.as_pem(private=False), shared.encode(), "sha256")
    forgeries = [
        f"{header}.{encoded({'sub': 'tess'})}.{signature}",
        f"{encoded({'alg': 'none', 'kid': 'first'})}.{encoded({'sub': 'ann'})}.",
        f"{shared}.{base64.urlsafe_b64encode(keyed_by_the_public_key).decode().rstrip('=')}",
        sign({"sub": "ann"}, rsa_key("second")),
        *(f"{encoded(odd)}.e30.e30" for odd in ([], 7, {"alg": ["RS256"]}, {"alg": "RS256", "kid": {}})),
        *("", "a.b.c", "é.é.é"),
    ]
    for forgery in forgeries:
        with pytest.raises(InputError, match="signature"):
            verified_payload(forgery, keys)


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        (["membership#Instructor"], Role.TEACHER),
        (["membership#Instructor", "membership#Learner"], Role.TEACHER),
        (["membership/Instructor#TeachingAssistant"], Role.TEACHER),
        (["membership#Administrator"], Role.TEACHER),
        (["membership#Learner", "institution/person#Instructor", "system/person#Administrator"], Role.LEARNER),
        (["membership#Learner", "membership/Instructor#TeachingAssistant"], Role.LEARNER),
        (["membership/Learner#Instructor"], Role.LEARNER),
        (["institution/person#Administrator", "institution/person#Student"], Role.OTHER),
        (["membership#Mentor"], Role.OTHER),
        (["membership#ContentDeveloper"], Role.OTHER),
        ([], Role.OTHER),
    ],
)
def test_only_roles_in_the_course_count(roles, expected):
    assert role_in_course([LIS + role for role in roles]) is expected


def test_older_names_of_roles_count_and_other_vocabularies_do_not():
    roles = [
        "Learner",
        "urn:lti:role:ims/lis/Instructor",
        "urn:lti:instrole:ims/lis/Instructor",
        "https://x#Instructor",
    ]
    assert [role_in_course([role]) for role in roles] == [Role.LEARNER, Role.TEACHER, Role.OTHER, Role.OTHER]


def test_a_learners_id_is_their_platforms_own():
    pairs = [(ISSUER, "12"), (ISSUER + "1", "2"), ("https://other.example.edu", "12"), (ISSUER, "012")]
    assert len({learner_id(*pair) for pair in pairs}) == len(pairs)


@pytest.mark.parametrize(
    "address",
    [
        "http://lms.example.edu/scores",
        "https://lms.example.edu:8443/scores",
        "https://lms.example.edu.example.org/",
        "https://lms.example.edu@example.org/",
        "https://lms.example.edu\\@example.org/",
        "https://lms.example.edu#.example.org",
        "https://lms.example.edu/\r\nHost: example.org",
        "javascript://lms.example.edu/",
        "//lms.example.edu/",
        "https://[:::]/",
    ],
)
def test_an_address_that_only_looks_like_the_platforms_is_refused(address):
    PLATFORM.require_own("https://SSO.example.edu:443/scores?type_id=1")
    with pytest.raises(InputError):
        PLATFORM.require_own(address)


def test_plain_http_is_only_for_this_machine():
    for origin in ("http://localhost:8000", "http://127.0.0.2", "http://[::1]:81", "http://moodle.localhost"):
        assert origin_of(f"{origin}/path") == origin
    with pytest.raises(InputError, match="https"):
        origin_of("http://localhost.example.edu")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"issuer": "https://other.example.edu"}, "another platform"),
        ({"jwks_uri": "http://localhost/"}, "this machine"),
    ],
)
def test_a_configuration_speaks_only_for_its_own_platform(changes, cause):
    names = "issuer", "authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint"
    with pytest.raises(InputError, match=cause):
        read_configuration(f"{ISSUER}/configuration", json.dumps(dict.fromkeys(names, ISSUER) | changes).encode())


def test_a_score_goes_before_the_query_and_a_withdrawn_one_has_no_marks():
    assert advantage.scores_url(f"{ISSUER}/2/lineitem/?type_id=1") == f"{ISSUER}/2/lineitem/scores?type_id=1"
    assert advantage.score("7", 0.0, "", 10, 20)["scoreGiven"] == 0
    assert "scoreGiven" not in advantage.score("7", None, "", 10, 20)
