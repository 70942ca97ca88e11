---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: apikeyrequests.postern.dev
spec:
  group: postern.dev
  names:
    categories:
    - postern
    kind: ApiKeyRequest
    listKind: ApiKeyRequestList
    plural: apikeyrequests
    singular: apikeyrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.accountRef.name
      name: Account
      type: string
    - jsonPath: .spec.subject
      name: Subject
      type: string
    - jsonPath: .spec.roles
      name: Roles
      type: string
    - jsonPath: .spec.purpose
      name: Purpose
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ApiKeyRequest is a caller's wish for a key of their own. Approval
          lives in its status, which servers cannot write.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ApiKeyRequestSpec says who asks, as the gateway authenticated
              them.
            properties:
              accountRef:
                description: AccountRef is the requester's Account.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              gatewayRef:
                description: GatewayRef is the gateway that was asked.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              keyHash:
                description: KeyHash is set once, by the server that hands the key
                  over.
                maxLength: 71
                pattern: ^sha256:[0-9a-fA-F]{64}$
                type: string
              purpose:
                description: Purpose is what the requester said the key is for.
                maxLength: 512
                type: string
              roles:
                description: Roles are what the requester held, and the most that
                  the key gets.
                items:
                  maxLength: 128
                  pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              source:
                description: Source is the authenticator that vouched for the requester.
                maxLength: 600
                type: string
              subject:
                description: Subject is the requester.
                pattern: ^[^\x00-\x1f\x7f]{1,256}$
                type: string
            required:
            - accountRef
            - gatewayRef
            - source
            - subject
            type: object
            x-kubernetes-validations:
            - message: only keyHash can change
              rule: 'self.gatewayRef == oldSelf.gatewayRef && self.accountRef == oldSelf.accountRef
                && self.source == oldSelf.source && self.subject == oldSelf.subject
                && (has(self.roles) ? has(oldSelf.roles) && self.roles == oldSelf.roles
                : !has(oldSelf.roles)) && (has(self.purpose) ? has(oldSelf.purpose)
                && self.purpose == oldSelf.purpose : !has(oldSelf.purpose))'
            - message: keyHash is set once
              rule: '!has(oldSelf.keyHash) || (has(self.keyHash) && self.keyHash ==
                oldSelf.keyHash)'
          status:
            description: ApiKeyRequestStatus is what the operator last saw of an ApiKeyRequest.
            properties:
              conditions:
                description: Conditions are Approved, which an approver sets, and
                  Ready.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              keyName:
                description: KeyName is the ApiKey that was made. It is made only
                  once.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: keyHash can be set only after approval
          optionalOldSelf: true
          rule: '!has(self.spec.keyHash) || (oldSelf.hasValue() && (has(oldSelf.value().spec.keyHash)
            || (has(self.status) && has(self.status.conditions) && self.status.conditions.exists(c,
            c.type == ''Approved'' && c.status == ''True''))))'
    served: true
    storage: true
    subresources:
      status: {}
