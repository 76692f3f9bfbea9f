"""A platform that can be made to misbehave, and the people who come from it with no script.

It is as strict as Moodle where that is stricter than the standard: its line items have a query, and it refuses a score
whose timestamp is not in a later second than the last.
"""

import json
import re
import threading
import time
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx2
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from tests.support.calls import ARITHMETIC, unique
from tests.support.gateway import new_course, ok
from tests.support.learner_pages import SUMS_ONLY, Class, Page

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADEBOOK = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
CLASS_LIST = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
LEARNER, TEACHER = (f"http://purl.imsglobal.org/vocab/lis/v2/membership#{role}" for role in ("Learner", "Instructor"))


def until(check, seconds=120):
    """The first true result of a check."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


@cache
def rsa_key(kid):
    return RSAKey.generate_key(2048, {"kid": kid})


def sign(claims, key=None):
    key = key or rsa_key("first")
    return jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)


def launch_claims(issuer, nonce, user="ann", roles=(LEARNER,), context="c1", link="1", assignment=None):
    """Those of a launch by a link, or with no `link`, of a request for deep linking."""
    columns = f"{issuer}/{context}/lineitems"
    claims = {
        "iss": issuer,
        "aud": "client",
        "sub": user,
        "name": user.title(),
        "nonce": nonce,
        "iat": int(time.time()),
        "exp": int(time.time()) + 300,
        CLAIM + "version": "1.3.0",
        CLAIM + "deployment_id": "1",
        CLAIM + "roles": list(roles),
        CLAIM + "context": {"id": context, "title": f"Course {context}"},
        CLAIM + "custom": {"stepwell_assignment": assignment} if assignment else [],
        CLASS_LIST: {"context_memberships_url": f"{issuer}/{context}/members"},
        GRADEBOOK: {"lineitems": f"{columns}?type_id=1"},
    }
    if link is None:
        settings = {"deep_link_return_url": f"{issuer}/return?course={context}", "data": "opaque"}
        return claims | {
            CLAIM + "message_type": "LtiDeepLinkingRequest",
            DEEP_LINKING + "deep_linking_settings": settings,
        }
    claims[GRADEBOOK]["lineitem"] = f"{columns}/{link}/lineitem?type_id=1"
    return claims | {CLAIM + "message_type": "LtiResourceLinkRequest", CLAIM + "resource_link": {"id": link}}


class Platform:
    """Serves while it is entered. `tool` is where it fetches Stepwell's keys.

    `scores` has all that it accepted, by context, link and user. While `is_down`, it drops every connection.
    """

    def __init__(self, tool):
        self.tool, self.keys, self.is_down, self.deployment = tool, [rsa_key("first")], False, "1"
        self.members, self.columns, self.scores, self.tokens, self.events = {}, {}, {}, {}, {}
        self.requests, self.registered, self.configuration, self.next_page = [], None, {}, None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"platform": self}))
        # A port may come round again, and the path keeps this platform apart from the last one there.
        self.issuer = f"http://127.0.0.1:{self._server.server_port}/{unique('lms')}"
        self.other_origin = f"http://localhost:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def registration(self):
        addresses = {f"{name}_url": f"{self.issuer}/{name}" for name in ("authorization", "token", "keys")}
        return {"issuer": self.issuer, "client_id": "client", "deployments": ["1"], **addresses}

    def register(self, api):
        self.id = ok(api.post("/v1/platforms", json={"platform": self.registration}))["platform"]["id"]
        return self

    def log_in(self, browser):
        """Start a login, and return the parameters with which Stepwell sends the browser back."""
        reply = browser.post("/lti/login", data={"iss": self.issuer, "login_hint": "hint"})
        assert reply.headers["location"].startswith(f"{self.issuer}/authorization?")
        return dict(parse_qsl(urlsplit(reply.headers["location"]).query))

    def form(self, browser, changes=None, signer=sign, **launch):
        """Log in, and return the launch's form. `changes` replace claims, and None removes one."""
        login = self.log_in(browser)
        claims = launch_claims(self.issuer, login["nonce"], **launch) | (changes or {})
        token = signer({name: value for name, value in claims.items() if value is not None})
        return {"state": login["state"], "id_token": token}

    def launch(self, browser, **options):
        return Page(browser, browser.post("/lti/launch", data=self.form(browser, **options), follow_redirects=True))

    def verified(self, token):
        """The claims of a token that Stepwell has signed."""
        keys = KeySet.import_key_set(httpx2.get(f"{self.tool}/lti/jwks", trust_env=False).json())
        claims = jwt.decode(token, keys, ["RS256"]).claims
        jwt.JWTClaimsRegistry(iss={"essential": True, "value": "client"}, exp={"essential": True}).validate(claims)
        return claims

    def marks(self, context="c1", link="1"):
        """What the column holds now, by user."""
        cells = dict(self.scores).items()
        return {user: sent[-1].get("scoreGiven") for (*column, user), sent in cells if column == [context, link]}

    def answer(self, path, query, headers, body):
        """Return the status, the JSON and the headers of the reply to a request."""
        if path == "/keys":
            return 200, {"keys": [key.as_dict(private=False) for key in self.keys]}, {}
        if path == "/webhook":
            self.events[headers["webhook-id"]] = json.loads(body)
            return 200, None, {}
        if path == "/token":
            form = dict(parse_qsl(body.decode()))
            assert self.verified(form["client_assertion"])["aud"] == f"{self.issuer}/token"
            self.tokens[token := unique("token")] = form["scope"].rpartition("/")[2]
            return 200, {"access_token": token, "expires_in": 3600}, {}
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if path in ("/configuration", "/registration"):
            return self._register(body) if token == "once" else (401, {"error": "wrong token"}, {})
        context, service = re.fullmatch(r"/(\w+)/(.*)", path).groups()
        link = re.fullmatch(r"lineitems/(\w+)/lineitem/scores", service)
        scope = {"members": "contextmembership.readonly", "lineitems": "lineitem" if body else "lineitem.readonly"}
        if self.tokens.get(token) != scope.get(service, "score"):
            return 401, {"reason": "wrong token"}, {}
        if service == "members":
            return self._members(context, int(query.get("from", 0)))
        assert query == {"type_id": "1"}
        if link:
            assert headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
            return self._take_score(context, link[1], json.loads(body))
        return self._columns(context, body)

    def _register(self, body):
        if body:
            self.registered = json.loads(body)
            return 200, {"client_id": "client", TOOL: {"deployment_id": self.deployment}}, {}
        named = {f"{name}_endpoint": f"{self.issuer}/{name}" for name in ("authorization", "token", "registration")}
        return 200, {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/keys", **named, **self.configuration}, {}

    def _members(self, context, start):
        members = self.members.get(context, [])
        following = self.next_page or f"{self.issuer}/{context}/members?from={start + 2}"
        link = {"Link": f'<{following}>; rel="next"'} if members[start + 2 :] else {}
        return 200, {"members": members[start : start + 2]}, link

    def _columns(self, context, body):
        columns = self.columns.setdefault(context, {})
        if body:
            columns[f"added{len(columns)}"] = json.loads(body)["resourceId"]
        address = f"{self.issuer}/{context}/lineitems/{{}}/lineitem?type_id=1"
        listed = [{"id": address.format(link), "resourceId": resource} for link, resource in columns.items()]
        return 200, listed[-1] if body else listed, {}

    def _take_score(self, context, link, score):
        earlier = self.scores.get((context, link, score["userId"]), [])
        *seconds, latest = (int(datetime.fromisoformat(one["timestamp"]).timestamp()) for one in [*earlier, score])
        if seconds and latest <= seconds[-1]:
            return 409, {"reason": "Refusing score with an earlier timestamp"}, {}
        self.scores[context, link, score["userId"]] = [*earlier, score]
        return 200, None, {}


class TiedCourse(Class):
    """A new course that is tied to the platform's `context`, by its teacher. `http` has no key, as Stepwell is open."""

    def __init__(self, http, platform, context="c1", content=ARITHMETIC):
        self.http, self.platform, self.context, self.api = http, platform, context, new_course(http, content=content)
        self.name = self.api.rpartition("/")[2]
        self.tie(context, term="1")

    def tie(self, context, **choice):
        page = self.platform.launch(self.http, user="tess", roles=[TEACHER], context=context, link=None)
        assert self.http.post(page.address, data={"course": self.name, **choice}).status_code == 303
        until(lambda: not any(one["syncing"] for one in self.ties()["platform_courses"]))

    def quiz(self, name="Quiz", **fields):
        return self.assign(name, test={"max_items": 2, **SUMS_ONLY}, **fields)

    def ties(self):
        return ok(self.http.get(f"{self.api}/ties"))

    def sync(self):
        """Have the class list fetched, and return the problem, if there was one."""
        (tied,) = self.ties()["platform_courses"]
        ok(self.http.post(f"{self.api}/ties/{tied['id']}/sync"))
        return until(lambda: [one for one in self.ties()["platform_courses"] if not one["syncing"]])[0]["sync_problem"]

    def members(self, **term):
        """Each member by name."""
        found = ok(self.http.get(f"{self.api}/members", params=term))["members"]
        return {one["name"]: one for one in found}

    def grades(self, assignment):
        """Each percentage, as a platform gets it, by the learner's id there."""
        users = {one["learner"]: name.lower() for name, one in self.members().items()}
        found = ok(self.http.get(f"{self.api}/assignments/{assignment}/grades"))["grades"]
        return {users[one["learner"]]: round(one["score"]["percent"], 2) for one in found if "score" in one}

    def launch(self, user="ann", **options):
        return self.platform.launch(self.http, **{"user": user, "context": self.context} | options)

    def teacher(self, **options):
        return self.launch("tess", roles=[TEACHER], **options)


def sit(page, *rights, button="Start the test"):
    """Take the test of an assignment's page, answering rightly or wrongly in turn."""
    page = page.press(button)
    for is_right in rights:
        page = page.answer(is_right)
    return page


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        platform, address = self.platform, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = address.path.removeprefix(urlsplit(platform.issuer).path)
        if platform.is_down:
            return platform.requests.append((path, None))
        status, content, headers = platform.answer(path, dict(parse_qsl(address.query)), self.headers, body)
        platform.requests.append((path, status))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
