"""The size of a cluster for a million learners at once, worked out from what one answer costs."""

import math
from dataclasses import dataclass

CPU_MS = {
    "psychometrics-inference": 0.85,
    "cat-selector": 1.59,
    "path-recommender": 1.57,
    "tutor": 0.35,
    "evaluator": 0.11,
    "classroom": 0.10,
    "gateway": 2.0,
}
"""Each service's CPU milliseconds for one answer of the default mix. After a change, run `python -m deploy.generate`.

They are from the benchmark `capacity`, which sets no assignments. It does not use the gateway, whose figure is an
estimate.
"""
POSTGRESQL_CPU_MS = 0.83

LEARNERS, SECONDS_PER_ANSWER = 1_000_000, 30
CORES_PER_REPLICA = 0.5
"""The use at which the autoscalers add a replica."""
HEADROOM = 2
"""How many times the planned replicas the autoscalers may run."""
CONSUMERS = ("psychometrics-inference", "path-recommender", "evaluator")

# A connection is taken to be held for this many times the server's CPU time: it also waits for the network and disk.
_HELD_PER_CPU = 5
_LEAST_CONNECTIONS, _BACKGROUND_CONNECTIONS = 4, 3
_SURGE_PERCENT = 10

_COMPONENT = """\
# Written by `python -m deploy.generate`. Edit deploy/sizing.py instead.
#
# Sizes Stepwell for {learners:,} learners at once, who each answer every {seconds} seconds. List it after `keda`.
# Its pods open up to {size.client_connections:,} database connections. Put PgBouncer between, in transaction mode,
# with that max_client_conn and about {size.server_connections:,} server connections in all.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: stepwell-settings
    behavior: merge
    literals:
      - STEPWELL_KAFKA_PARTITIONS={size.partitions}
      - STEPWELL_DATABASE_CONNECTIONS={size.connections}

patches:
  # One pod at a time, a rollout or the draining of nodes would take hours.
  - target: {{kind: Deployment}}
    patch: |-
      - {{op: replace, path: /spec/strategy/rollingUpdate/maxSurge, value: {surge}%}}
  - target: {{kind: PodDisruptionBudget}}
    patch: |-
      - {{op: replace, path: /spec/maxUnavailable, value: {surge}%}}
"""
_BOUNDS = """\
  - target: {{kind: {kind}, name: {service}}}
    patch: |-
      - {{op: replace, path: /spec/min{field}, value: {least}}}
      - {{op: replace, path: /spec/max{field}, value: {most}}}
"""


@dataclass(frozen=True)
class Size:
    """`replicas` has each service's least and most. `connections` is the setting of each replica."""

    replicas: dict[str, tuple[int, int]]
    partitions: int
    connections: int
    client_connections: int
    server_connections: int


def size_for(learners: int) -> Size:
    def cores(cpu_ms: float) -> float:
        return learners / SECONDS_PER_ANSWER * cpu_ms / 1000

    # A class starts sooner than pods do, so the planned replicas are also the least.
    planned = {service: max(2, math.ceil(cores(cost) / CORES_PER_REPLICA)) for service, cost in CPU_MS.items()}
    storing = sum(planned.values()) - planned["gateway"]
    held = math.ceil(cores(POSTGRESQL_CPU_MS) * _HELD_PER_CPU)
    connections = max(_LEAST_CONNECTIONS, math.ceil(held / storing))
    most_pods = math.ceil(storing * HEADROOM * (1 + _SURGE_PERCENT / 100))
    return Size(
        replicas={service: (count, HEADROOM * count) for service, count in planned.items()},
        # A replica with no partition would consume nothing.
        partitions=HEADROOM * max(planned[service] for service in CONSUMERS),
        connections=connections,
        client_connections=most_pods * (connections + _BACKGROUND_CONNECTIONS),
        server_connections=held,
    )


def kustomize_component() -> str:
    size = size_for(LEARNERS)
    text = _COMPONENT.format(learners=LEARNERS, seconds=SECONDS_PER_ANSWER, size=size, surge=_SURGE_PERCENT)
    for service, (least, most) in size.replicas.items():
        kinds = {"HorizontalPodAutoscaler": "Replicas"} | (
            {"ScaledObject": "ReplicaCount"} if service in CONSUMERS else {}
        )
        for kind, field in kinds.items():
            text += _BOUNDS.format(kind=kind, field=field, service=service, least=least, most=most)
    return text
