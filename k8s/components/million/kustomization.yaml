# Written by `python -m deploy.generate`. Edit deploy/sizing.py instead.
#
# Sizes Stepwell for 1,000,000 learners at once, who each answer every 30 seconds. List it after `keda`.
# Its pods open up to 4,746 database connections. Put PgBouncer between, in transaction mode,
# with that max_client_conn and about 139 server connections in all.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: stepwell-settings
    behavior: merge
    literals:
      - STEPWELL_KAFKA_PARTITIONS=210
      - STEPWELL_DATABASE_CONNECTIONS=4

patches:
  # One pod at a time, a rollout or the draining of nodes would take hours.
  - target: {kind: Deployment}
    patch: |-
      - {op: replace, path: /spec/strategy/rollingUpdate/maxSurge, value: 10%}
  - target: {kind: PodDisruptionBudget}
    patch: |-
      - {op: replace, path: /spec/maxUnavailable, value: 10%}
  - target: {kind: HorizontalPodAutoscaler, name: psychometrics-inference}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 57}
      - {op: replace, path: /spec/maxReplicas, value: 114}
  - target: {kind: ScaledObject, name: psychometrics-inference}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 57}
      - {op: replace, path: /spec/maxReplicaCount, value: 114}
  - target: {kind: HorizontalPodAutoscaler, name: cat-selector}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 107}
      - {op: replace, path: /spec/maxReplicas, value: 214}
  - target: {kind: HorizontalPodAutoscaler, name: path-recommender}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 105}
      - {op: replace, path: /spec/maxReplicas, value: 210}
  - target: {kind: ScaledObject, name: path-recommender}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 105}
      - {op: replace, path: /spec/maxReplicaCount, value: 210}
  - target: {kind: HorizontalPodAutoscaler, name: tutor}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 24}
      - {op: replace, path: /spec/maxReplicas, value: 48}
  - target: {kind: HorizontalPodAutoscaler, name: evaluator}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 8}
      - {op: replace, path: /spec/maxReplicas, value: 16}
  - target: {kind: ScaledObject, name: evaluator}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 8}
      - {op: replace, path: /spec/maxReplicaCount, value: 16}
  - target: {kind: HorizontalPodAutoscaler, name: classroom}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 7}
      - {op: replace, path: /spec/maxReplicas, value: 14}
  - target: {kind: HorizontalPodAutoscaler, name: gateway}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 134}
      - {op: replace, path: /spec/maxReplicas, value: 268}
