# What the services and the migration may reach. Servers may be outside the cluster, so only their ports are known.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stepwell-egress
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/part-of, operator: In, values: [stepwell]}
      - {key: app.kubernetes.io/component, operator: In, values: [service, migration]}
  policyTypes: [Egress]
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53}
        - {port: 5432} # PostgreSQL
        - {port: 9092, endPort: 9098} # Kafka
        - {port: 4317} # An OpenTelemetry collector
    # Each service's own policy says whose calls it takes.
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/part-of: stepwell, app.kubernetes.io/component: service}
      ports:
        - {port: 50051}
---
# Only the classroom calls platforms and webhooks. Patch the port if one of them has another.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stepwell-platforms
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [classroom]}
  policyTypes: [Egress]
  egress:
    - ports:
        - {port: 443}
