apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, disruption-budget.yaml]
images:
  - {name: hourgate, newName: registry.example.org/hourgate, newTag: your-version}
# The map's name has a hash, so a changed configuration restarts the pods.
configMapGenerator:
  - {name: hourgate, files: [hourgate.yaml]}
