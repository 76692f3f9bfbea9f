"""Which tests `make quick` runs, and the order of all tests."""

import sys
from importlib.machinery import PathFinder
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
SERVER_FOLDERS = {"cluster", "deploy", "runtime", "services"}
SERVER_FIXTURES = {"running", "keyed", "host", "chromium", "postgres_server", "kafka_server"}
TORCH_METHODS = {
    "dkt",
    "dneuralcdm",
    "sakt",
    "bobcat",
    "ncat",
    "gru4rec",
    "bandit",
    "dqn",
    "actor-critic",
    "cseal",
    "kes",
}
SHARED_CLUSTER = 3
_CLUSTER = pytest.StashKey()


class WithoutTorch(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name == "torch" else super().find_spec(name, path, target)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the tests that need no server, browser or torch")


def pytest_configure(config):
    if config.getoption("quick"):
        # A test that needs torch and is not marked then fails, also where torch is installed.
        sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTorch


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("quick") and collection_path.name == "test_neural.py") or None


def parameters(item):
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return {value for value in values if isinstance(value, str)}


def needs_server(item):
    in_folder = item.path.is_relative_to(TESTS) and item.path.relative_to(TESTS).parts[0] in SERVER_FOLDERS
    return bool(in_folder or SERVER_FIXTURES & set(item.fixturenames) or item.get_closest_marker("server"))


def needs_torch(item):
    return bool(TORCH_METHODS & {name.lower() for name in parameters(item)} or item.get_closest_marker("torch"))


def stage(item):
    """Return a test's place in the order: each shared server starts as late as it can.

    Even idle, a server takes some of a core. The library's tests also leave compiled kernels on disk, which the
    services' processes would each compile at once.
    """
    needs = {*item.fixturenames, *parameters(item)}
    if "cluster" in needs:
        return SHARED_CLUSTER
    if needs & {"kafka", "kafka_server", "clustered", "start_cluster", "own_kafka"}:
        return SHARED_CLUSTER + 1
    return needs_server(item) + bool(needs & {"running", "keyed"})


def pytest_itemcollected(item):
    """Keep a file's tests on one worker, as they share fixtures, and likewise all tests of the shared cluster."""
    place = stage(item)
    item.add_marker(pytest.mark.xdist_group("cluster" if place == SHARED_CLUSTER else f"{item.path.stem}-{place}"))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [item for item in items if not needs_server(item) and not needs_torch(item)]
    items.sort(key=stage)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item, nextitem):
    """Stop the shared cluster after the last of its tests, as it takes a quarter of a core while idle."""
    if cluster := (item.funcargs or {}).get("cluster"):
        item.config.stash[_CLUSTER] = cluster
    try:
        return (yield)
    finally:
        if nextitem and stage(item) == SHARED_CLUSTER < stage(nextitem) and _CLUSTER in item.config.stash:
            item.config.stash[_CLUSTER].stop()
