apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases/postern.dev_accounts.yaml
  - bases/postern.dev_apikeyrequests.yaml
  - bases/postern.dev_apikeys.yaml
  - bases/postern.dev_mcpgateways.yaml
  - bases/postern.dev_mcptoolsets.yaml
