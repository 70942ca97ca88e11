apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [role.yaml, lease_role.yaml, bindings.yaml, aggregated_roles.yaml]
