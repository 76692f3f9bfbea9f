# Written by `python -m deploy.generate`. Edit deploy/sizing.py instead.
#
# Sizes Stepwell for 1,000,000 learners at once, who each answer every 30 seconds. List it after `keda`.
# Its pods open up to 9,471 database connections. Put PgBouncer between, in transaction mode,
# with that max_client_conn and about 507 server connections in all.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: stepwell-settings
    behavior: merge
    literals:
      - STEPWELL_KAFKA_PARTITIONS=390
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
      - {op: replace, path: /spec/minReplicas, value: 124}
      - {op: replace, path: /spec/maxReplicas, value: 248}
  - target: {kind: ScaledObject, name: psychometrics-inference}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 124}
      - {op: replace, path: /spec/maxReplicaCount, value: 248}
  - target: {kind: HorizontalPodAutoscaler, name: cat-selector}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 214}
      - {op: replace, path: /spec/maxReplicas, value: 428}
  - target: {kind: HorizontalPodAutoscaler, name: path-recommender}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 195}
      - {op: replace, path: /spec/maxReplicas, value: 390}
  - target: {kind: ScaledObject, name: path-recommender}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 195}
      - {op: replace, path: /spec/maxReplicaCount, value: 390}
  - target: {kind: HorizontalPodAutoscaler, name: tutor}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 36}
      - {op: replace, path: /spec/maxReplicas, value: 72}
  - target: {kind: HorizontalPodAutoscaler, name: evaluator}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 12}
      - {op: replace, path: /spec/maxReplicas, value: 24}
  - target: {kind: ScaledObject, name: evaluator}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 12}
      - {op: replace, path: /spec/maxReplicaCount, value: 24}
  - target: {kind: HorizontalPodAutoscaler, name: classroom}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 34}
      - {op: replace, path: /spec/maxReplicas, value: 68}
  - target: {kind: HorizontalPodAutoscaler, name: gateway}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 134}
      - {op: replace, path: /spec/maxReplicas, value: 268}
