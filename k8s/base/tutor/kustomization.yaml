apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../template]
transformers: [../naming]
labels:
  - pairs: {app.kubernetes.io/name: tutor}
    includeSelectors: true

patches:
  # cat-selector announces a test, and asks what its learner has been shown. The classroom starts attempts.
  - target: {kind: NetworkPolicy}
    patch: |-
      - op: add
        path: /spec/ingress/0/from/-
        value:
          podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/part-of, operator: In, values: [stepwell]}
              - {key: app.kubernetes.io/name, operator: In, values: [cat-selector, classroom]}
