apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../template]
transformers: [../naming]
labels:
  - pairs: {app.kubernetes.io/name: classroom}
    includeSelectors: true
