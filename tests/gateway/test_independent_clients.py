"""Programs that know Stepwell only by what it says of itself."""

import json
import subprocess
import sys
from pathlib import Path

from stepwell_gateway.api.routes import ROUTES
from tests.deploy.programs import program
from tests.support.gateway import http_to, new_course, ok

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_grpcurl_finds_the_calls_by_reflection_and_makes_one(keyed):
    def grpcurl(*flags, then):
        command = [program("grpcurl"), "-plaintext", "-H", f"authorization: Bearer {keyed.keys['all']}", *flags]
        return subprocess.check_output([*command, keyed.server, then], text=True)

    with http_to(keyed, keyed.keys["all"]) as http:
        course = new_course(http).rpartition("/")[2]
    # The six services, and the archive that each of them offers.
    assert len([name for name in grpcurl(then="list").split() if name.startswith("stepwell.v1.")]) == 8
    request = json.dumps({"course": course, "learner": "007", "request_id": "first"})
    assert json.loads(grpcurl("-d", request, then="stepwell.v1.CatService/StartTest"))["test"]["question"]["text"]


def test_schemathesis_finds_no_server_error_and_no_reply_against_the_document(keyed, tmp_path):
    """Paths mostly name a real course and real runs, so that the requests get past a 404."""
    with http_to(keyed, keyed.keys["manage-a"]) as http:
        course, learner = new_course(http, "a"), {"learner": "007"}
        names = learner | {
            "course": course.rpartition("/")[2],
            "dialogue_id": ok(http.post(f"{course}/dialogues", json=learner | {"item": "stepped"}))["dialogue"]["id"],
            "test_id": ok(http.post(f"{course}/tests", json=learner))["test"]["id"],
            "path_id": ok(http.post(f"{course}/paths", json=learner | {"settings": {"goals": ["add"]}}))["path"]["id"],
        }
    known = "".join(f'"path.{name}" = "{value}"\n' for name, value in names.items())
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{known}")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{keyed.http}/openapi.json", "--checks", CHECKS]
    command += ["--header", f"Authorization: Bearer {keyed.keys['manage-a']}", "--phases", "fuzzing", "--no-color"]
    command += ["--max-examples", "6", "--generation-deterministic"]
    ending = "^(delete_course|erase_learner|end_.*)$"
    # Stepwell would look up and call a made-up address. Nor can this key, for one course, register a platform.
    command += ["--exclude-operation-id", "create_webhook"]
    tested = 0
    for selection in ("--exclude-operation-id-regex", "--include-operation-id-regex"):
        done = subprocess.run([*command, selection, ending], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        tested += int(done.stdout.partition("Tested: ")[2].split()[0])
    assert tested == len(ROUTES) - 1
