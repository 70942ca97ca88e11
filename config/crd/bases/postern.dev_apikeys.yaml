---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: apikeys.postern.dev
spec:
  group: postern.dev
  names:
    categories:
    - postern
    kind: ApiKey
    listKind: ApiKeyList
    plural: apikeys
    singular: apikey
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.accountRef.name
      name: Account
      type: string
    - jsonPath: .spec.gatewayRef.name
      name: Gateway
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.expiresAt
      name: Expires
      type: string
    - jsonPath: .status.secretName
      name: Secret
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ApiKey lets one caller of an account use one gateway.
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
            description: ApiKeySpec says whose key it is and what it may do.
            properties:
              accountRef:
                description: AccountRef is the account whose slot the key takes. Immutable.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: accountRef is immutable
                  rule: self == oldSelf
              expiresAt:
                description: 'ExpiresAt ends the key and frees its slot. Default:
                  never.'
                format: date-time
                pattern: ^[-0-9]{10}T[:0-9]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                type: string
              gatewayRef:
                description: GatewayRef is the gateway that accepts the key. Immutable.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: gatewayRef is immutable
                  rule: self == oldSelf
              keyHash:
                description: |-
                  KeyHash is "sha256:" and the hex SHA-256 of the whole key. Omitted: the
                  operator makes a key, once, in the Secret <name>-apikey.
                maxLength: 71
                pattern: ^sha256:[0-9a-fA-F]{64}$
                type: string
              previous:
                description: |-
                  Previous keeps the key from before a rotation working until a deadline, in
                  the same slot and quota.
                properties:
                  expiresAt:
                    description: ExpiresAt ends the old key.
                    format: date-time
                    pattern: ^[-0-9]{10}T[:0-9]{8}(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                    type: string
                  keyHash:
                    description: KeyHash of the old key.
                    maxLength: 71
                    pattern: ^sha256:[0-9a-fA-F]{64}$
                    type: string
                required:
                - expiresAt
                - keyHash
                type: object
              requestsPerMinute:
                description: RequestsPerMinute replaces the gateway's limit for this
                  key.
                format: int32
                minimum: 1
                type: integer
              revoked:
                description: Revoked ends the key for good and frees its slot.
                type: boolean
              roles:
                description: Roles that the key holds.
                items:
                  maxLength: 128
                  pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              subject:
                description: 'Subject is who uses the key, for upstreams and the audit
                  trail. Default: the name.'
                pattern: ^[^\x00-\x1f\x7f]{1,256}$
                type: string
            required:
            - accountRef
            - gatewayRef
            type: object
            x-kubernetes-validations:
            - message: a revoked key stays revoked; make a new one
              rule: '!(has(oldSelf.revoked) && oldSelf.revoked) || (has(self.revoked)
                && self.revoked)'
            - message: keyHash can be replaced but not removed
              rule: '!has(oldSelf.keyHash) || has(self.keyHash)'
            - message: previous needs keyHash, the hash of the new key
              rule: '!has(self.previous) || has(self.keyHash)'
          status:
            description: ApiKeyStatus is what the operator last saw of an ApiKey.
            properties:
              conditions:
                description: Conditions include Ready.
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              generatedKeyHash:
                description: GeneratedKeyHash is the hash of the key that the operator
                  made.
                maxLength: 71
                pattern: ^sha256:[0-9a-fA-F]{64}$
                type: string
              lostKeyHashes:
                description: |-
                  LostKeyHashes are those of this ApiKey's hashes that another ApiKey had first.
                  They stay refused once that is deleted.
                items:
                  description: KeyHash is "sha256:" and the hex SHA-256 of a whole
                    key.
                  maxLength: 71
                  pattern: ^sha256:[0-9a-fA-F]{64}$
                  type: string
                maxItems: 2
                type: array
                x-kubernetes-list-type: set
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              secretName:
                description: SecretName is the Secret that holds that key, while it
                  exists.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 246 characters
          rule: self.metadata.name.size() <= 246
    selectableFields:
    - jsonPath: .spec.accountRef.name
    - jsonPath: .spec.gatewayRef.name
    served: true
    storage: true
    subresources:
      status: {}
