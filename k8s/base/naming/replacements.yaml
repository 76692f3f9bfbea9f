# Names the template's objects for the service that they are labelled with.
apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: naming
replacements:
  - source:
      kind: Deployment
      fieldPath: metadata.labels.[app.kubernetes.io/name]
    targets:
      - select: {kind: Deployment}
        fieldPaths:
          - spec.template.spec.containers.[name=stepwell].args.1
      - select: {kind: Deployment}
        fieldPaths:
          - spec.template.spec.volumes.[name=keys].secret.items.[path=own.key].key
        options: {delimiter: ., index: 0}
      - select: {kind: HorizontalPodAutoscaler}
        fieldPaths:
          - spec.scaleTargetRef.name
      - select: {name: unnamed}
        fieldPaths:
          - metadata.name
