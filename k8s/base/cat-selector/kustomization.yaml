apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../template]
transformers: [../naming]
labels:
  - pairs: {app.kubernetes.io/name: cat-selector}
    includeSelectors: true

patches:
  # Practice and the tutor ask which items are open in a learner's tests. The classroom starts attempts.
  - target: {kind: NetworkPolicy}
    patch: |-
      - op: add
        path: /spec/ingress/0/from/-
        value:
          podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/part-of, operator: In, values: [stepwell]}
              - {key: app.kubernetes.io/name, operator: In, values: [path-recommender, tutor, classroom]}
