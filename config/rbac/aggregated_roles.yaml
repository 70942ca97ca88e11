apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: postern-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [postern.dev]
    resources: [mcpgateways, mcpgateways/scale, mcptoolsets, accounts, apikeys, apikeyrequests]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: postern-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [postern.dev]
    resources: [mcpgateways, mcpgateways/scale, mcptoolsets, accounts, apikeys, apikeyrequests]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
# Approves key requests. No role writes an Account's status, which admits keys.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: postern-admin
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [postern.dev]
    resources: [apikeyrequests, apikeyrequests/status]
    verbs: [get, list, watch, update, patch]
