apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: postern-operator-lease
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [postern-operator], verbs: [get, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
