# Stepwell, for a cluster that has Kafka and PostgreSQL.
# docs/operations/production.md shows the overlay and Secrets that it needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stepwell

resources:
  - namespace.yaml
  - migration.yaml
  - egress.yaml
  - psychometrics-inference
  - cat-selector
  - path-recommender
  - tutor
  - learner-simulator
  - evaluator
  - classroom
  - gateway

labels:
  - pairs:
      app.kubernetes.io/part-of: stepwell
    includeTemplates: true

configMapGenerator:
  - name: stepwell-settings
    literals:
      - STEPWELL_HOST=0.0.0.0
      - STEPWELL_SERVER={service}:50051
      - STEPWELL_KEYS_FILE=/etc/stepwell/keys.json
      - STEPWELL_KEY_FILE=/etc/stepwell/own.key
      - STEPWELL_DRAIN_SECONDS=5
