# For deploy/compose.yaml. On Kubernetes, k8s/components/prometheus-operator does the same.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: stepwell
    # Every series gets a `service` label, `up` and the process's own too. One that has the label keeps it.
    honor_labels: true
    relabel_configs:
      - {source_labels: [__address__], regex: "(.+):.+", target_label: service}
    static_configs:
      - targets:
          - psychometrics-inference:8080
          - cat-selector:8080
          - path-recommender:8080
          - tutor:8080
          - learner-simulator:8080
          - evaluator:8080
          - classroom:8080
          - gateway:8080
