# The two organisations in the sample data. A caller with one of the API's own
# tokens meets an Account through externalID, and obeys its pause.
apiVersion: postern.dev/v1alpha1
kind: Account
metadata:
  name: acme
spec: {externalID: acme}
---
apiVersion: postern.dev/v1alpha1
kind: Account
metadata:
  name: globex
spec: {externalID: globex}
