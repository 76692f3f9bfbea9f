"""A class with assignments, and a learner who uses its pages with no script."""

import html
import re
import time
from datetime import UTC, datetime

from tests.support.calls import ARITHMETIC
from tests.support.gateway import new_course, ok

ALL_AT_ONCE = {"marks": "REVIEW_TIME_AT_ONCE", "keys": "REVIEW_TIME_AT_ONCE"}
DAY = 86_400
SUMS_ONLY = {"exclude": ["stepped", "choice"]}


def from_now(seconds):
    return datetime.fromtimestamp(time.time() + seconds, UTC).isoformat()


class Class:
    """A new course whose class is ann and bob. `http` is the teacher's."""

    def __init__(self, http, content=ARITHMETIC, stem="course"):
        self.http, self.api = http, new_course(http, stem, content)
        self.name = self.api.rpartition("/")[2]
        members = [{"learner": "ann", "name": "Ann Archer"}, {"learner": "bob", "name": "Bob Baker"}]
        ok(http.post(f"{self.api}/members", json={"members": members}))

    def assign(self, name="Quiz", **fields):
        """Set an assignment, and return its id."""
        made = self.http.post(f"{self.api}/assignments", json={"assignment": {"name": name, **fields}})
        return ok(made)["assignment"]["id"]

    def change(self, assignment, **fields):
        path = f"{self.api}/assignments/{assignment}"
        ok(self.http.put(path, json={"assignment": ok(self.http.get(path))["assignment"] | fields}))

    def link(self, learner="ann"):
        return ok(self.http.post(f"{self.api}/links", json={"learner": learner}))["links"][0]["path"]

    def sessions(self, kind, learner="ann"):
        return ok(self.http.get(f"{self.api}/{kind}", params={"learner": learner}))[kind]

    def master_long_ago(self, concept, learner="ann"):
        given = [{"item": f"{concept}-{n}", "score": 1, "time": from_now(60 * n - 100 * DAY)} for n in range(10)]
        body = {"responses": [one | {"learner": learner} for one in given], "history": True}
        ok(self.http.post(f"{self.api}/responses", json=body))


class Page:
    def __init__(self, http, reply):
        self.http, self.status, self.source, self.address = http, reply.status_code, reply.text, reply.url.path
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.source)).split())

    def form(self, button):
        """The address and the hidden fields of the form that has this button."""
        (form,) = (one for one in re.findall(r"<form.*?</form>", self.source, re.S) if f">{button}<" in one)
        fields = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form))
        action = re.search(r'action="([^"#]*)', form)
        return action[1] if action else self.address, {name: html.unescape(value) for name, value in fields.items()}

    def press(self, button, **typed):
        address, fields = self.form(button)
        return Page(self.http, self.http.post(address, data=fields | typed, follow_redirects=True))

    @property
    def sum(self):
        """The right answer to the last question of `SUMS` on the page."""
        return re.findall(r"Type (\d+)\.", self.text)[-1]

    def answer(self, is_right=True):
        return self.press("Answer", reply=self.sum if is_right else "1")


class Visitor:
    """A learner who has come by their link. `http` has no key."""

    def __init__(self, http, link):
        self.http, self.prefix = http, http.post(link).headers["location"].removesuffix("/learn")

    def open(self, path=""):
        address = path if path.startswith("/") else f"{self.prefix}/learn/{path}".removesuffix("/")
        return Page(self.http, self.http.get(address, follow_redirects=True))

    def start(self, assignment, button="Start the test"):
        return self.open(f"assignments/{assignment}").press(button)
