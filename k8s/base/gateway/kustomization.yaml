apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../template]
transformers: [../naming]
labels:
  - pairs: {app.kubernetes.io/name: gateway}
    includeSelectors: true

patches:
  - target: {kind: Deployment}
    patch: |-
      # As a component of its own, it is outside the policy that lets the services reach PostgreSQL and Kafka.
      - {op: replace, path: /spec/template/metadata/labels/app.kubernetes.io~1component, value: gateway}
      - {op: add, path: /spec/template/metadata/labels/stepwell~1client, value: "true"}
      # It has none of their credentials.
      - {op: replace, path: /spec/template/spec/containers/0/envFrom/1/secretRef/name, value: stepwell-gateway}
      - {op: replace, path: /spec/template/spec/containers/0/ports, value: [{name: http, containerPort: 8080}]}
      # An upload is written to /tmp, and then read whole.
      - {op: replace, path: /spec/template/spec/volumes/1/emptyDir/sizeLimit, value: 2Gi}
      - {op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 2Gi}
  - target: {kind: Service}
    patch: |-
      - {op: remove, path: /spec/clusterIP}
      - {op: replace, path: /spec/ports, value: [{name: http, port: 8080, targetPort: http}]}
  - path: network-policy.yaml
