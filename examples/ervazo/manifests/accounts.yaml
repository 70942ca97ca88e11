# The two offices in the sample data. Make their keys with `postern key create`.
apiVersion: postern.dev/v1alpha1
kind: Account
metadata:
  name: acme
spec: {}
---
apiVersion: postern.dev/v1alpha1
kind: Account
metadata:
  name: globex
spec: {}
