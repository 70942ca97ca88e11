apiVersion: v1
kind: ServiceAccount
metadata:
  name: postern-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: postern-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: postern-operator}
subjects:
  - {kind: ServiceAccount, name: postern-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: postern-operator-lease
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: postern-operator-lease}
subjects:
  - {kind: ServiceAccount, name: postern-operator}
