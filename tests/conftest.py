import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from deploy.local.cluster import NO_REFITS, Cluster
from tests.cluster.forked import Forked
from tests.support.processes import Up
from tests.support.scripted_llm.lacat import sensible
from tests.support.scripted_llm.server import ScriptedLlm

pytest_plugins = [
    "tests.support.selection",
    "tests.support.servers",
    "tests.support.oatutor",
    "tests.support.gateway",
    "tests.support.browser",
]

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    folder = os.environ.get("STEPWELL_TEST_DATA")
    if not folder:
        pytest.skip("Set STEPWELL_TEST_DATA to a folder of the public data sets in docs/contributing/index.md.")
    return Path(folder)


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def stepwell(capsys):
    """Runs the command in this process."""
    from stepwell_cli.main import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """A Stepwell that tests share. Each test uses a course of its own."""
    with Up(tmp_path_factory.mktemp("data"), **NO_REFITS) as up:
        yield up


@pytest.fixture(scope="session")
def scripted_model():
    with ScriptedLlm(sensible) as server:
        yield server


@pytest.fixture(scope="session")
def cluster(postgres_server, kafka_server, scripted_model, tmp_path_factory):
    """The same, as a process for each service, on PostgreSQL and Kafka, and with a language model."""
    database, logs = postgres_server.create_database(), tmp_path_factory.mktemp("cluster")
    env = NO_REFITS | scripted_model.env | {"STEPWELL_KAFKA_PARTITIONS": "4", "GATES": str(logs)}
    with Cluster(database, kafka_server.address, env=env, folder=logs, kind=Forked) as started:
        yield started


def pytest_configure(config):
    """A developer's own language model is for `make test-llm` alone."""
    if not any("real_model" in argument for argument in config.args):
        for name in [name for name in os.environ if name.startswith("STEPWELL_LLM_")]:
            del os.environ[name]


def pytest_collection_finish():
    """Keep the garbage collector from walking the imported modules and the collected tests again and again."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if (
        report.skipped
        and os.environ.get("CI")
        and (os.environ.get("STEPWELL_TEST_DATA") or "data" not in item.fixturenames)
    ):
        report.outcome, report.longrepr = "failed", f"CI may not skip a test: {report.longrepr[2]}"
    return report
