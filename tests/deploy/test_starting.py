"""Each container's command and settings, on a read-only file system. Only addresses and folders are moved."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from numba.core.caching import UserProvidedCacheLocator

from deploy.local.cluster import GATEWAY, SERVED, STEPWELL, Cluster, env_without_settings
from stepwell.client import Client
from stepwell.runtime.transport.api_keys import KeyRole, edit_key_file
from stepwell.v1 import simulator_pb2 as sim
from stepwell.v1.evaluator_pb2 import GetReportRequest
from tests.deploy.programs import ROOT, compose, manifests, of_kind
from tests.support.calls import ARITHMETIC, edit, eventually, refused
from tests.support.gateway import http_to, ok
from tests.support.processes import fetch

# In a mount namespace of its own, so the rest of the machine sees no change. $0 stands for the container's root.
READ_ONLY = """
    mount --bind "$0" "$0"
    mount --bind "$0/tmp" "$0/tmp"
    mount -o remount,bind,ro "$0"
    mount -o remount,bind,ro /
    cd "$0/data"
    exec "$@"
"""


@dataclass
class Container:
    arguments: list[str]
    settings: dict[str, str]


def in_kubernetes(name):
    objects = manifests("overlays/development")
    workloads = of_kind(objects, "Deployment") | of_kind(objects, "Job")
    [container] = workloads[name]["spec"]["template"]["spec"]["containers"]
    settings_map = container["envFrom"][0]["configMapRef"]["name"]
    return Container(container["args"], of_kind(objects, "ConfigMap")[settings_map]["data"])


def in_compose(name):
    return Container(compose()[name]["command"], compose()[name]["environment"])


class Root:
    """The files of one container. Nothing but its /tmp can be written."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("tmp", "data", "etc/stepwell"):
            (folder / name).mkdir(parents=True)
        self.enter = ["unshare", "--mount", "--map-root-user", "sh", "-ec", READ_ONLY, str(folder)]

    def environment(self, container, addresses):
        moved = {name: f"{self.folder}{value}" for name, value in container.settings.items() if value.startswith("/")}
        caches = dict.fromkeys(("HOME", "TMPDIR", "NUMBA_CACHE_DIR"), str(self.folder / "tmp"))
        return env_without_settings() | caches | container.settings | moved | addresses

    def keep_kernels(self, *, but):
        """Copy in the kernels that other tests have compiled, except one module's. Compiling all takes a minute."""
        for compiled in ROOT.glob("shared/**/__pycache__/*.nb[ic]"):
            if not compiled.name.startswith(f"{but}."):
                folder = self.folder / "tmp" / UserProvidedCacheLocator.get_suitable_cache_subpath(compiled.parent)
                folder.mkdir(exist_ok=True)
                shutil.copy(compiled, folder)


@pytest.fixture
def root(tmp_path):
    root = Root(tmp_path / "root")
    try:
        subprocess.run([*root.enter, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("A read-only file system needs Linux's unshare, and permission to make a mount namespace.")
    return root


def test_only_tmp_can_be_written(root):
    places = root.folder / "tmp", root.folder / "data", root.folder / "etc/stepwell"
    assert [subprocess.run([*root.enter, "test", "-w", place]).returncode for place in places] == [0, 1, 1]


@pytest.mark.parametrize("stack", [in_kubernetes, in_compose])
def test_migration_needs_no_keys_and_no_kafka(stack, root, postgres_server):
    container = stack("migrate")
    addresses = {"STEPWELL_DATABASE_URL": postgres_server.create_database(), "STEPWELL_KAFKA": "127.0.0.1:0"}
    environment = root.environment(container, addresses)
    assert not Path(environment["STEPWELL_KEYS_FILE"]).exists()
    done = subprocess.run([*root.enter, *STEPWELL, *container.arguments], env=environment, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"The tables are up to date.\n", b"")


def test_compose_and_kubernetes_start_a_service_alike():
    """So what the next test shows of the pods holds for Compose, whose keys lie elsewhere."""
    for service in SERVED:
        pod, container = in_kubernetes(service), in_compose(service)
        assert pod.arguments == container.arguments == ["serve", service]
        # Kubernetes has the language model's settings in a component.
        own = {name for name in container.settings if not name.startswith("STEPWELL_LLM_")}
        added = {"STEPWELL_GATEWAY_SECRET", "STEPWELL_PUBLIC_URL"} if service == GATEWAY else {"STEPWELL_DATABASE_URL"}
        assert own - set(pod.settings) == added


async def test_the_pods_become_ready_and_run_a_cohort_with_their_own_keys(root, postgres_server, kafka_server):
    cluster = Cluster(postgres_server.create_database(), kafka_server.address, command=[*root.enter, *STEPWELL])
    for replica in cluster.replicas:
        replica.env = root.environment(in_kubernetes(replica.service), cluster.settings)
        # Empty means unset, and keeps Cluster from naming a folder.
        replica.env["STEPWELL_DATA"] = ""
        own = Path(replica.env["STEPWELL_KEY_FILE"]).with_stem(replica.service)
        replica.env["STEPWELL_KEY_FILE"] = str(own)
        keys_file = Path(replica.env["STEPWELL_KEYS_FILE"])
        with edit_key_file(keys_file) as keys:
            own.write_text(keys.create(replica.service, KeyRole.SERVICE, ["*"]))
    with edit_key_file(keys_file) as keys:
        key = keys.create("me", KeyRole.MANAGE, ["*"])

    [pod] = of_kind(manifests("base"), "Deployment")["tutor"]["spec"]["template"]["spec"]["containers"]
    probes = [pod[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")]
    root.keep_kernels(but="ability_estimator")
    with cluster:
        assert all(fetch(replica.http + path) for replica in cluster.replicas for path in probes)
        with http_to(cluster, key) as http:
            log = ROOT / "examples/fractions/answers.csv"
            assert ok(http.post("/v1/courses/uploaded/import", files={"log": (log.name, log.read_bytes())}))["stored"]
        async with Client(cluster.server) as stranger, Client(cluster.server, key=key) as client:
            with refused("UNAUTHENTICATED", "A key is needed"):
                await edit(stranger, ARITHMETIC)
            source, settings = (await edit(client, ARITHMETIC)).name, sim.CohortSettings(learners=2)
            await client.start_cohort(sim.StartCohortRequest(course="cohort", source=source, settings=settings))

            async def reported():
                return not (await client.get_report(GetReportRequest(course="cohort", learners=2))).stale

            await eventually(reported, 120)
    assert [replica.process.wait() for replica in cluster.replicas] == [0] * len(SERVED)
    assert list(root.folder.glob("tmp/*/ability_estimator.*.nbi"))
