"""What an API server cannot know: whether the objects fit each other, and fit Stepwell."""

import pytest

from deploy import sizing
from deploy.local.cluster import GATEWAY, SERVED, SERVICES
from stepwell.runtime.settings import Settings
from tests.deploy.programs import ROOT, built, ingress, manifests, of_kind, production

CONSUMERS = set(sizing.CONSUMERS)


def matches(selector, labels):
    wanted = {key: [value] for key, value in selector.get("matchLabels", {}).items()}
    for expression in selector.get("matchExpressions", ()):
        assert expression["operator"] == "In"
        wanted[expression["key"]] = expression["values"]
    return all(labels.get(key) in values for key, values in wanted.items())


def pods(objects):
    """Each workload's pod labels."""
    workloads = [each for each in objects if each["kind"] in ("Deployment", "StatefulSet", "Job")]
    return {each["metadata"]["name"]: each["spec"]["template"]["metadata"]["labels"] for each in workloads}


def selected(selector, objects):
    return {name for name, labels in pods(objects).items() if matches(selector, labels)}


def admits(service, port, pod=None, namespace=None):
    """Whether a pod with these labels, or any pod in another namespace with these, may connect."""
    rules = of_kind(manifests("base"), "NetworkPolicy")[service]["spec"]["ingress"]
    kind, labels = ("podSelector", pod) if namespace is None else ("namespaceSelector", namespace)
    peers = [peer for rule in rules if {"port": port} in rule["ports"] for peer in rule["from"]]
    return any(kind in peer and matches(peer[kind], labels) for peer in peers)


@pytest.mark.parametrize("service", SERVED)
def test_a_services_objects_concern_that_service_alone(service):
    objects = manifests("overlays/development")
    spec = {each["kind"]: each.get("spec") for each in objects if each["metadata"]["name"] == service}
    pod = spec["Deployment"]["template"]["spec"]
    for selector in (
        spec["Deployment"]["selector"],
        pod["topologySpreadConstraints"][0]["labelSelector"],
        {"matchLabels": spec["Service"]["selector"]},
        spec["PodDisruptionBudget"]["selector"],
        spec["NetworkPolicy"]["podSelector"],
    ):
        assert selected(selector, objects) == {service}
    assert spec["HorizontalPodAutoscaler"]["scaleTargetRef"]["name"] == service
    assert pod["containers"][0]["args"] == ["serve", service]
    assert [item["key"] for item in pod["volumes"][0]["secret"]["items"]] == ["keys.json", f"{service}.key"]
    ports = {port["name"] for port in pod["containers"][0]["ports"]}
    assert {port["targetPort"] for port in spec["Service"]["ports"]} <= ports


def test_each_service_is_reached_by_those_that_call_it_and_by_no_other():
    labels = pods(manifests("overlays/development"))
    calls = {(caller, callee) for caller in labels for callee in SERVICES if admits(callee, "grpc", labels[caller])}
    assert calls == {(caller, "psychometrics-inference") for caller in SERVICES} | {
        (caller, callee) for caller in ("learner-simulator", GATEWAY) for callee in SERVICES
    } | {
        pair for other in ("tutor", "path-recommender") for pair in ((other, "cat-selector"), ("cat-selector", other))
    } | {("classroom", callee) for callee in ("cat-selector", "path-recommender", "tutor")}


def test_only_the_classroom_may_call_platforms():
    objects = manifests("overlays/development")
    policy = of_kind(objects, "NetworkPolicy")["stepwell-platforms"]["spec"]
    assert selected(policy["podSelector"], objects) == {"classroom"}


@pytest.mark.parametrize("service", SERVICES)
def test_a_label_opens_one_port_and_no_other(service):
    def ports(**peer):
        return [port for port in ("grpc", "http") if admits(service, port, **peer)]

    assert ports(pod={}) == ports(namespace={}) == ports(namespace={"stepwell/ingress": "true"}) == []
    assert ports(pod={"stepwell/client": "true"}) == ports(namespace={"stepwell/client": "true"}) == ["grpc"]
    assert ports(namespace={"stepwell/monitoring": "true"}) == ["http"]


def test_the_gateway_admits_platforms_an_ingress_and_prometheus_once_they_are_labelled():
    assert not admits(GATEWAY, "http", pod={})
    assert not admits(GATEWAY, "http", namespace={})
    assert admits(GATEWAY, "http", pod={"stepwell/client": "true"})
    for label in ("client", "ingress", "monitoring"):
        assert admits(GATEWAY, "http", namespace={f"stepwell/{label}": "true"})


def test_the_gateway_can_neither_reach_nor_log_in_to_the_database_kafka_or_the_model():
    objects = production()
    policies = [each["spec"] for each in of_kind(objects, "NetworkPolicy").values()]
    [policy] = [each for each in policies if GATEWAY in selected(each["podSelector"], objects)]
    anywhere, services = policy["egress"]
    assert "Egress" in policy["policyTypes"]
    assert {port["port"] for port in anywhere["ports"]} == {53, 4317}
    assert selected(services["to"][0]["podSelector"], objects) == set(SERVICES)
    [container] = of_kind(objects, "Deployment")[GATEWAY]["spec"]["template"]["spec"]["containers"]
    assert container["envFrom"][1:] == [{"secretRef": {"name": "stepwell-gateway"}}]


def test_the_ingress_in_the_docs_leads_to_the_gateways_service():
    service = of_kind(production(), "Service")[GATEWAY]
    [path] = ingress()["spec"]["rules"][0]["http"]["paths"]
    [port] = service["spec"]["ports"]
    assert path["backend"]["service"] == {"name": GATEWAY, "port": {"name": port["name"]}}
    assert ingress()["metadata"]["namespace"] == service["metadata"]["namespace"]
    assert "clusterIP" not in service["spec"]


def test_the_egress_policy_covers_the_services_and_the_migration():
    objects = manifests("overlays/development")
    policy = of_kind(objects, "NetworkPolicy")["stepwell-egress"]["spec"]
    assert selected(policy["podSelector"], objects) == {*SERVICES, "migrate"}
    assert selected(policy["egress"][1]["to"][0]["podSelector"], objects) == set(SERVICES)


def test_the_pods_that_have_the_models_key_are_those_that_may_reach_it():
    objects, secret = production(), {"secretRef": {"name": "stepwell-llm"}}
    holders = {
        name
        for name, each in of_kind(objects, "Deployment").items()
        if secret in each["spec"]["template"]["spec"]["containers"][0]["envFrom"]
    }
    policy = of_kind(objects, "NetworkPolicy")["stepwell-llm"]["spec"]
    asking = {"cat-selector", "path-recommender", "tutor", "learner-simulator"}
    assert holders == selected(policy["podSelector"], objects) == asking


def test_with_keda_each_service_has_one_autoscaler_with_the_same_bounds():
    plain, objects = of_kind(manifests("base"), "HorizontalPodAutoscaler"), production()
    scaled = {
        each["spec"]["scaleTargetRef"]["name"]: each["spec"] for each in of_kind(objects, "ScaledObject").values()
    }
    assert set(scaled) == CONSUMERS
    assert set(of_kind(objects, "HorizontalPodAutoscaler")) == set(SERVED) - CONSUMERS
    for service, spec in scaled.items():
        bounds = plain[service]["spec"]["minReplicas"], plain[service]["spec"]["maxReplicas"]
        assert (spec["minReplicaCount"], spec["maxReplicaCount"]) == bounds


def settings_of(objects):
    [data] = [each["data"] for name, each in of_kind(objects, "ConfigMap").items() if "stepwell-settings" in name]
    return data


def test_by_default_every_replica_that_an_autoscaler_may_add_gets_a_partition():
    most = {each["spec"]["maxReplicas"] for each in of_kind(manifests("base"), "HorizontalPodAutoscaler").values()}
    assert most == {Settings.model_fields["kafka_partitions"].default}


def test_the_overlay_for_a_million_has_the_replicas_partitions_and_connections_that_the_costs_need(monkeypatch):
    objects = manifests("overlays/million")
    for name, value in settings_of(objects).items():
        monkeypatch.setenv(name, value)
    settings, scalers = Settings(), of_kind(objects, "HorizontalPodAutoscaler")
    assert set(sizing.CPU_MS) == set(SERVED) - {"learner-simulator"}
    for service, cpu_ms in sizing.CPU_MS.items():
        spec = scalers[service]["spec"]
        each = int(spec["metrics"][0]["resource"]["target"]["averageValue"].removesuffix("m"))
        assert (spec["minReplicas"] - 1) * each < 1_000_000 / 30 * cpu_ms <= spec["minReplicas"] * each
        assert spec["maxReplicas"] == sizing.HEADROOM * spec["minReplicas"]
    assert settings.kafka_partitions == max(scalers[service]["spec"]["maxReplicas"] for service in CONSUMERS)
    replicas = sum(scalers[service]["spec"]["minReplicas"] for service in SERVICES)
    assert replicas * settings.database_connections >= sizing.size_for(1_000_000).server_connections


def test_keda_takes_the_bounds_for_a_million():
    objects = built("resources: [../../base]\ncomponents: [../../components/keda, ../../components/million]")
    scaled = {name: each["spec"] for name, each in of_kind(objects, "ScaledObject").items()}
    bounds = {name: (spec["minReplicaCount"], spec["maxReplicaCount"]) for name, spec in scaled.items()}
    assert bounds == {service: sizing.size_for(1_000_000).replicas[service] for service in CONSUMERS}


def test_every_pod_that_uses_the_database_finds_its_authority_where_libpq_is_told_to_look():
    objects = built("resources: [../../base]\ncomponents: [../../components/database-tls]")
    settings, holders = settings_of(objects), set()
    for name, each in (of_kind(objects, "Deployment") | of_kind(objects, "Job")).items():
        pod = each["spec"]["template"]["spec"]
        folders = {mount["name"]: mount["mountPath"] for mount in pod["containers"][0]["volumeMounts"]}
        for volume in pod["volumes"]:
            if volume.get("configMap") == {"name": "stepwell-database-ca"}:
                assert f"{folders[volume['name']]}/ca.crt" == settings["PGSSLROOTCERT"]
                holders.add(name)
    assert (settings["PGSSLMODE"], holders) == ("verify-full", {*SERVICES, "migrate"})


def test_the_pod_monitor_finds_every_service_and_grafana_every_dashboard():
    objects = production()
    assert selected(of_kind(objects, "PodMonitor")["stepwell"]["spec"]["selector"], objects) == set(SERVED)
    dashboards = {file.name for file in ROOT.glob("deploy/grafana/dashboards/*")}
    assert set(of_kind(objects, "ConfigMap")["stepwell-dashboards"]["data"]) == dashboards
