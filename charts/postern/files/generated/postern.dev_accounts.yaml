---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: accounts.postern.dev
spec:
  group: postern.dev
  names:
    categories:
    - postern
    kind: Account
    listKind: AccountList
    plural: accounts
    singular: account
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.slots
      name: Keys
      type: string
    - jsonPath: .status.waiting
      name: Waiting
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Account is a customer or team that holds keys.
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
            default: {}
            description: AccountSpec is the state of an account.
            properties:
              credentials:
                description: Credentials are the account's own, for upstreams that
                  use accountCredential.
                items:
                  description: AccountCredential is one of an account's own upstream
                    credentials.
                  properties:
                    name:
                      description: Name that an upstream's accountCredential uses.
                      maxLength: 63
                      minLength: 1
                      type: string
                    secretKeyRef:
                      description: SecretKeyRef holds the value.
                      properties:
                        key:
                          description: Key within the Secret's data.
                          maxLength: 253
                          minLength: 1
                          type: string
                        name:
                          description: Name of the Secret.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - key
                      - name
                      type: object
                  required:
                  - name
                  - secretKeyRef
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              externalID:
                description: |-
                  ExternalID is what upstreams call this account, and how delegated and OIDC
                  callers meet it. Upstreams are told the name if it is omitted. Of Accounts that
                  share one, callers meet the oldest, and obey the pause of each.
                pattern: ^[^\x00-\x1f\x7f]{1,256}$
                type: string
              paused:
                description: Paused answers every caller of the account with 403,
                  and loses nothing.
                type: boolean
              publicAPI:
                description: 'PublicAPI set to Disabled also answers 403, with its
                  own message. Default: Enabled.'
                enum:
                - Enabled
                - Disabled
                type: string
              requestsPerMinute:
                description: RequestsPerMinute replaces each gateway's accountRequestsPerMinute.
                format: int32
                minimum: 1
                type: integer
            type: object
          status:
            description: AccountStatus is what the operator last saw of an Account.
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
              keys:
                description: Keys are the holders of the slots. Only these keys work.
                items:
                  description: KeySlot is one admitted key.
                  properties:
                    keyHash:
                      description: KeyHash that was admitted. Empty until the operator
                        has made the key.
                      maxLength: 71
                      pattern: ^sha256:[0-9a-fA-F]{64}$
                      type: string
                    name:
                      description: Name of the ApiKey.
                      type: string
                    previousKeyHash:
                      description: PreviousKeyHash was admitted too, for the overlap
                        of a rotation.
                      maxLength: 71
                      pattern: ^sha256:[0-9a-fA-F]{64}$
                      type: string
                    reservedUntil:
                      description: ReservedUntil is set while a restored Account waits
                        for this ApiKey to be restored too.
                      format: date-time
                      type: string
                    uid:
                      description: UID of the ApiKey, so that a new one of the same
                        name joins the queue.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              maxKeys:
                description: MaxKeys is the number of slots.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              slots:
                description: Slots is how many are taken, such as 3/8.
                type: string
              waiting:
                description: Waiting is the number of keys that wait for a slot.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
