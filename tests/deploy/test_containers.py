"""The Compose file, and the settings that it and the manifests give to Stepwell."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from deploy.local.cluster import GATEWAY, SERVICES
from deploy.local.kafka_jars import KAFKA_VERSION
from stepwell.llm import LlmSettings
from stepwell.runtime.settings import Settings
from tests.deploy.programs import ROOT, compose, manifests, of_kind


def settings_from(environment, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return Settings()


def scraped():
    [job] = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yaml").read_text())["scrape_configs"]
    return job["static_configs"][0]["targets"]


def test_every_setting_that_is_named_exists():
    known = {f"STEPWELL_{name.upper()}" for name in Settings.model_fields}
    known |= {f"STEPWELL_LLM_{name.upper()}" for name in LlmSettings.model_fields}
    files = [*ROOT.glob("k8s/**/*.yaml"), *ROOT.glob("deploy/**/*.yaml"), ROOT / "deploy/Dockerfile"]
    files += ROOT.glob("docs/operations/*.md")
    named = {name for file in files for name in re.findall(r"STEPWELL_\w+", file.read_text())}
    assert "STEPWELL_KAFKA" in named
    assert named - known == set()


def test_a_pods_settings_agree_with_its_ports_mounts_and_grace_period(monkeypatch):
    objects = manifests("overlays/development")
    pod = of_kind(objects, "Deployment")["tutor"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    settings_map, credentials = container["envFrom"]
    assert credentials["secretRef"]["name"] in of_kind(objects, "Secret")
    settings = settings_from(of_kind(objects, "ConfigMap")[settings_map["configMapRef"]["name"]]["data"], monkeypatch)

    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    assert ports == {"grpc": settings.port, "http": settings.http_port}
    folder = Path(container["volumeMounts"][0]["mountPath"])
    mounted = [folder / item["path"] for item in pod["volumes"][0]["secret"]["items"]]
    assert mounted == [settings.keys_file, settings.key_file]
    assert pod["terminationGracePeriodSeconds"] > settings.drain_seconds + 10


@pytest.mark.parametrize("service", SERVICES)
def test_compose_runs_a_service_with_its_own_key_where_prometheus_looks_for_it(service, monkeypatch):
    container = compose()[service]
    settings = settings_from(container["environment"], monkeypatch)
    assert container["command"] == ["serve", service]
    assert settings.key_file == Path(container["volumes"][0]["target"], f"{service}.key")
    assert [port["target"] for port in container["ports"]] == [settings.port]
    assert f"{service}:{settings.http_port}" in scraped()


def test_compose_runs_the_gateway_with_its_key_and_no_database_or_kafka(monkeypatch):
    container = compose()[GATEWAY]
    settings = settings_from(container["environment"], monkeypatch)
    assert (settings.key_file, settings.database_url, settings.kafka) == (Path("/data/gateway.key"), None, "")
    assert [port["target"] for port in container["ports"]] == [settings.http_port]
    assert f"{GATEWAY}:{settings.http_port}" in scraped()


def test_every_container_that_may_ask_a_language_model_can_find_the_host():
    asking = [each for each in compose().values() if "STEPWELL_LLM_URL" in each.get("environment", ())]
    assert [each.get("extra_hosts") for each in asking] == [["host.docker.internal=host-gateway"]] * 5


def test_compose_publishes_on_loopback_alone_and_mounts_files_that_exist():
    ports = [port for container in compose().values() for port in container.get("ports", ())]
    assert {port.get("host_ip") for port in ports} == {"127.0.0.1"}
    assert len({port["published"] for port in ports}) == len(ports)
    volumes = [volume for container in compose().values() for volume in container.get("volumes", ())]
    assert {Path(volume["source"]).exists() for volume in volumes if volume["type"] == "bind"} == {True}


def test_both_stacks_have_the_kafka_that_the_tests_use():
    pod = of_kind(manifests("overlays/development"), "StatefulSet")["kafka"]["spec"]["template"]["spec"]
    assert pod["containers"][0]["image"] == compose()["kafka"]["image"] == f"docker.io/apache/kafka:{KAFKA_VERSION}"


def test_each_service_gets_a_key_and_keeps_it_at_the_next_start(tmp_path):
    def make_keys():
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run([ROOT / "deploy/make-keys", tmp_path / "keys"], env={"PATH": path}, check=True)
        return {file.stem: file.read_text() for file in tmp_path.glob("keys/*.key")}

    keys = make_keys()
    assert set(keys) == {*SERVICES, GATEWAY}
    assert len(set(keys.values())) == len(keys)
    assert make_keys() == keys
