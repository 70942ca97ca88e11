apiVersion: postern.dev/v1alpha1
kind: Account
metadata:
  name: demo
spec:
  credentials:
    - name: gitea
      secretKeyRef: {name: demo-gitea, key: token}
