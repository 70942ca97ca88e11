---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: mcpgateways.postern.dev
spec:
  group: postern.dev
  names:
    categories:
    - postern
    kind: MCPGateway
    listKind: MCPGatewayList
    plural: mcpgateways
    shortNames:
    - mcpgw
    singular: mcpgateway
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.tools
      name: Tools
      type: integer
    - jsonPath: .status.readyReplicas
      name: Replicas
      type: integer
    - jsonPath: .status.url
      name: URL
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: MCPGateway is one guarded MCP server in front of a company's
          APIs.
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
            description: MCPGatewaySpec says what a gateway serves, to whom, and how
              it runs.
            properties:
              agents:
                description: Agents are narrower views of the gateway, each a prompt
                  and an endpoint.
                items:
                  description: |-
                    Agent is a view of the gateway for one kind of task: a prompt, and the
                    endpoint <path>/agents/<name>. It only narrows what a caller may do.
                  properties:
                    description:
                      description: Description says what the agent is for.
                      maxLength: 2048
                      type: string
                    instructions:
                      description: Instructions are the prompt's text and the endpoint's
                        instructions.
                      maxLength: 32768
                      minLength: 1
                      type: string
                    name:
                      description: Name of the prompt and the endpoint.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$
                      type: string
                    omit:
                      description: Omit drops members of these names, at any depth,
                        from all the endpoint returns.
                      items:
                        type: string
                      maxItems: 128
                      type: array
                      x-kubernetes-list-type: set
                    resourceGroups:
                      description: ResourceGroups that the endpoint offers, whole.
                      items:
                        type: string
                      maxItems: 128
                      type: array
                      x-kubernetes-list-type: set
                    roles:
                      description: 'Roles that may use the agent: any one of them.
                        Default: every caller.'
                      items:
                        maxLength: 128
                        pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    tools:
                      description: Tools that the endpoint offers, with their resources.
                        * is any text.
                      items:
                        type: string
                      maxItems: 512
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - instructions
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              auth:
                description: 'Auth sets who may call. Default: API keys only.'
                properties:
                  anonymous:
                    description: Anonymous serves requests that bring no token, limited
                      by client address.
                    properties:
                      roles:
                        description: 'Roles of an anonymous caller. Default: none.'
                        items:
                          maxLength: 128
                          pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                  apiKeys:
                    description: APIKeys sets the form of Postern's own keys.
                    properties:
                      prefix:
                        description: 'Prefix starts every key that Postern makes.
                          Default: pst_.'
                        pattern: ^[A-Za-z][A-Za-z0-9_-]{1,23}$
                        type: string
                    type: object
                  delegated:
                    description: Delegated accepts the upstream API's own tokens.
                    properties:
                      fallback:
                        description: Fallback supplies a token for requests that bring
                          none.
                        properties:
                          anyCaller:
                            description: |-
                              AnyCaller lends the token to anyone who can reach the server. Default: only
                              while the server listens on loopback and the Host is loopback too.
                            type: boolean
                          env:
                            description: Env is the server's variable that holds the
                              token.
                            maxLength: 128
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            type: string
                        required:
                        - env
                        type: object
                      forwardHeaders:
                        description: ForwardHeaders of the caller go to the upstream
                          with the token.
                        items:
                          maxLength: 128
                          type: string
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: set
                      identity:
                        description: Identity turns that JSON into {account, subject,
                          roles}.
                        properties:
                          jq:
                            description: JQ is the program's source.
                            maxLength: 65536
                            minLength: 1
                            type: string
                        required:
                        - jq
                        type: object
                      request:
                        description: Request answers 2xx with JSON for a good token,
                          and 401 or 403 for a bad one.
                        properties:
                          path:
                            description: Path below the upstream's URL.
                            maxLength: 1024
                            pattern: ^/
                            type: string
                        required:
                        - path
                        type: object
                      upstream:
                        description: |-
                          Upstream verifies the tokens, and is the only one that sees them. Optional
                          when there is one.
                        maxLength: 63
                        type: string
                    required:
                    - identity
                    - request
                    type: object
                  oidc:
                    description: OIDC accepts JWT access tokens from these issuers.
                    items:
                      description: OIDCAuth accepts the JWT access tokens of one issuer.
                      properties:
                        audience:
                          description: Audience must be in a token's aud claim. It
                            is normally the endpoint's public URL.
                          maxLength: 512
                          minLength: 1
                          type: string
                        identity:
                          description: |-
                            Identity turns the claims into {account, subject, roles}. Default: the
                            issuer's host, sub and the roles claim.
                          properties:
                            jq:
                              description: JQ is the program's source.
                              maxLength: 65536
                              minLength: 1
                              type: string
                          required:
                          - jq
                          type: object
                        issuer:
                          description: Issuer is the provider's URL, exactly as in
                            its tokens' iss claim.
                          maxLength: 512
                          pattern: ^https?://
                          type: string
                        jwksURL:
                          description: 'JWKSURL is where the signing keys are. Default:
                            from the issuer''s discovery document.'
                          maxLength: 512
                          pattern: ^https?://
                          type: string
                        scopes:
                          description: Scopes are advertised to clients, and a token
                            needs all of them.
                          items:
                            pattern: ^[!#-\[\]-~]{1,128}$
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: set
                        tls:
                          description: TLS sets a private CA for the issuer.
                          properties:
                            caFrom:
                              description: CAFrom holds PEM certificates to trust
                                in place of the public roots.
                              properties:
                                secretKeyRef:
                                  description: 'SecretKeyRef names a value of a Secret
                                    labelled postern.dev/credential: "true".'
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
                              - secretKeyRef
                              type: object
                            certificateFrom:
                              description: CertificateFrom holds a PEM client certificate,
                                for mutual TLS.
                              properties:
                                secretKeyRef:
                                  description: 'SecretKeyRef names a value of a Secret
                                    labelled postern.dev/credential: "true".'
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
                              - secretKeyRef
                              type: object
                            keyFrom:
                              description: KeyFrom holds that certificate's PEM private
                                key.
                              properties:
                                secretKeyRef:
                                  description: 'SecretKeyRef names a value of a Secret
                                    labelled postern.dev/credential: "true".'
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
                              - secretKeyRef
                              type: object
                            serverName:
                              description: 'ServerName to verify. Default: the URL''s
                                host.'
                              maxLength: 253
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set certificateFrom and keyFrom together
                            rule: has(self.certificateFrom) == has(self.keyFrom)
                      required:
                      - audience
                      - issuer
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - issuer
                    x-kubernetes-list-type: map
                type: object
              cache:
                description: Cache sets where and how long the results of tools with
                  `cache` are kept.
                properties:
                  envPrefix:
                    description: |-
                      EnvPrefix lets the servers' variables <prefix>ENABLED, <prefix>REDIS_URL,
                      <prefix>PREFIX and <prefix>TTL_SECONDS override these settings.
                    maxLength: 64
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                    type: string
                  prefix:
                    description: 'Prefix starts every cache key. Default: postern:cache:v1:.'
                    maxLength: 128
                    type: string
                  ttl:
                    description: 'TTL is an entry''s lifetime unless its tool sets
                      one. Default: 5m.'
                    maxLength: 32
                    pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?(h|m|s|ms)){1,4}$
                    type: string
                type: object
              definitions:
                description: Definitions holds jq functions that every program of
                  this gateway can call.
                properties:
                  jq:
                    description: JQ is the program's source.
                    maxLength: 65536
                    minLength: 1
                    type: string
                required:
                - jq
                type: object
              deployment:
                default: {}
                description: Deployment sets how the servers run.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are added to the server pods.
                    maxProperties: 32
                    type: object
                  env:
                    description: Env sets variables of the servers. A change restarts
                      them, one at a time.
                    items:
                      description: EnvVar is one variable of a gateway's servers.
                      properties:
                        name:
                          description: Name of the variable.
                          maxLength: 128
                          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                          type: string
                          x-kubernetes-validations:
                          - message: variables that start with KUBE say where the
                              server sends its token, and cannot be set
                            rule: '!self.startsWith(''KUBE'')'
                        value:
                          description: Value in plain text.
                          maxLength: 8192
                          type: string
                        valueFrom:
                          description: ValueFrom takes the value from a Secret.
                          properties:
                            secretKeyRef:
                              description: 'SecretKeyRef names a value of a Secret
                                labelled postern.dev/credential: "true".'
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
                          - secretKeyRef
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set at most one of value and valueFrom
                        rule: '!(has(self.value) && has(self.valueFrom))'
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are added to the server pods.
                    maxProperties: 32
                    type: object
                  nodeAffinity:
                    description: NodeAffinity of the servers and the Valkey.
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          The scheduler will prefer to schedule pods to nodes that satisfy
                          the affinity expressions specified by this field, but it may choose
                          a node that violates one or more of the expressions. The node that is
                          most preferred is the one with the greatest sum of weights, i.e.
                          for each node that meets all of the scheduling requirements (resource
                          request, requiredDuringScheduling affinity expressions, etc.),
                          compute a sum by iterating through the elements of this field and adding
                          "weight" to the sum if the node matches the corresponding matchExpressions; the
                          node(s) with the highest sum are the most preferred.
                        items:
                          description: |-
                            An empty preferred scheduling term matches all objects with implicit weight 0
                            (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                          properties:
                            preference:
                              description: A node selector term, associated with the
                                corresponding weight.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements
                                    by node's labels.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  description: A list of node selector requirements
                                    by node's fields.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            weight:
                              description: Weight associated with matching the corresponding
                                nodeSelectorTerm, in the range 1-100.
                              format: int32
                              type: integer
                          required:
                          - preference
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        description: |-
                          If the affinity requirements specified by this field are not met at
                          scheduling time, the pod will not be scheduled onto the node.
                          If the affinity requirements specified by this field cease to be met
                          at some point during pod execution (e.g. due to an update), the system
                          may or may not try to eventually evict the pod from its node.
                        properties:
                          nodeSelectorTerms:
                            description: Required. A list of node selector terms.
                              The terms are ORed.
                            items:
                              description: |-
                                A null or empty node selector term matches no objects. The requirements of
                                them are ANDed.
                                The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements
                                    by node's labels.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  description: A list of node selector requirements
                                    by node's fields.
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector
                                          applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          Represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: |-
                                          An array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. If the operator is Gt or Lt, the values
                                          array must have a single element, which will be interpreted as an integer.
                                          This array is replaced during a strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - nodeSelectorTerms
                        type: object
                        x-kubernetes-map-type: atomic
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector limits the nodes of the servers and
                      the Valkey.
                    maxProperties: 32
                    type: object
                  priorityClassName:
                    description: PriorityClassName of the servers and the Valkey.
                    maxLength: 253
                    type: string
                  replicas:
                    default: 2
                    description: 'Replicas is the number of servers, also behind the
                      scale subresource. Default: 2.'
                    format: int32
                    minimum: 0
                    type: integer
                  resources:
                    description: 'Resources of each server. Default: requests of 50m
                      CPU and 64Mi, and a limit of 512Mi.'
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: Limits, such as cpu and memory.
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: Requests, such as cpu and memory.
                        type: object
                    type: object
                  spread:
                    description: 'Spread keeps the servers apart. Default: over nodes
                      and zones, where possible.'
                    items:
                      description: Spread keeps a gateway's servers evenly over the
                        values of one node label.
                      properties:
                        required:
                          description: Required leaves a server unscheduled sooner
                            than spread unevenly.
                          type: boolean
                        topologyKey:
                          description: TopologyKey is the node label, such as topology.kubernetes.io/zone.
                          maxLength: 317
                          minLength: 1
                          type: string
                      required:
                      - topologyKey
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  tolerations:
                    description: Tolerations of the servers and the Valkey.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              expose:
                description: Expose makes the gateway reachable from outside the cluster.
                properties:
                  baseURL:
                    description: |-
                      BaseURL is the scheme, host and port that clients use, where a load balancer
                      or a port makes it differ from what the route implies.
                    maxLength: 300
                    pattern: ^https?://[][A-Za-z0-9.:-]+/?$
                    type: string
                  httpRoute:
                    description: HTTPRoute routes a host to the gateway through the
                      Gateway API.
                    properties:
                      host:
                        description: Host that clients use.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      parentRefs:
                        description: ParentRefs are the Gateway API Gateways to attach
                          to. TLS is set on their listeners.
                        items:
                          description: ParentRef names a Gateway API Gateway.
                          properties:
                            name:
                              description: Name of the Gateway.
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              description: 'Namespace of the Gateway. Default: this
                                one.'
                              maxLength: 63
                              type: string
                            sectionName:
                              description: 'SectionName picks one listener. Default:
                                all that allow the route.'
                              maxLength: 253
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 8
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                      scheme:
                        description: 'Scheme of the listener, for the gateway''s URL.
                          Default: https.'
                        enum:
                        - http
                        - https
                        type: string
                    required:
                    - host
                    - parentRefs
                    type: object
                  ingress:
                    description: Ingress routes a host to the gateway.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Ingress, such as cert-manager.io/cluster-issuer.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: annotations that hold a snippet or name a Secret
                            act with the ingress controller's rights; write such an
                            Ingress yourself
                          rule: self.all(name, !name.contains('snippet') && !name.endsWith('secret'))
                      className:
                        description: 'ClassName of the ingress controller. Default:
                          the cluster''s default.'
                        maxLength: 253
                        type: string
                      host:
                        description: Host that clients use.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      tlsSecretName:
                        description: |-
                          TLSSecretName holds the host's certificate. Only the ingress controller reads
                          it, so it needs no label. Omitted: plain HTTP.
                        maxLength: 253
                        type: string
                    required:
                    - host
                    type: object
                  networkPolicy:
                    description: 'NetworkPolicy limits who can connect to the servers.
                      Omitted: anyone in the cluster.'
                    properties:
                      from:
                        description: From are the peers that may call, such as the
                          ingress controller's namespace.
                        items:
                          description: |-
                            NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                            fields are allowed
                          properties:
                            ipBlock:
                              description: |-
                                ipBlock defines policy on a particular IPBlock. If this field is set then
                                neither of the other fields can be.
                              properties:
                                cidr:
                                  description: |-
                                    cidr is a string representing the IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                  type: string
                                except:
                                  description: |-
                                    except is a slice of CIDRs that should not be included within an IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                    Except values will be rejected if they are outside the cidr range
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - cidr
                              type: object
                            namespaceSelector:
                              description: |-
                                namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                                standard label selector semantics; if present but empty, it selects all namespaces.

                                If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the namespaces selected by namespaceSelector.
                                Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            podSelector:
                              description: |-
                                podSelector is a label selector which selects pods. This field follows standard label
                                selector semantics; if present but empty, it selects all pods.

                                If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                                Otherwise it selects the pods matching podSelector in the policy's own namespace.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        maxItems: 16
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                      metricsFrom:
                        description: MetricsFrom are the peers that may reach the
                          admin port, such as Prometheus.
                        items:
                          description: |-
                            NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                            fields are allowed
                          properties:
                            ipBlock:
                              description: |-
                                ipBlock defines policy on a particular IPBlock. If this field is set then
                                neither of the other fields can be.
                              properties:
                                cidr:
                                  description: |-
                                    cidr is a string representing the IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                  type: string
                                except:
                                  description: |-
                                    except is a slice of CIDRs that should not be included within an IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                    Except values will be rejected if they are outside the cidr range
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - cidr
                              type: object
                            namespaceSelector:
                              description: |-
                                namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                                standard label selector semantics; if present but empty, it selects all namespaces.

                                If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the namespaces selected by namespaceSelector.
                                Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            podSelector:
                              description: |-
                                podSelector is a label selector which selects pods. This field follows standard label
                                selector semantics; if present but empty, it selects all pods.

                                If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                                Otherwise it selects the pods matching podSelector in the policy's own namespace.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - from
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set at most one of ingress and httpRoute
                  rule: '!(has(self.ingress) && has(self.httpRoute))'
              management:
                description: Management lets a product manage its customers' keys
                  over HTTP.
                properties:
                  tokens:
                    description: 'Tokens that may call. None: the API is closed for
                      this gateway.'
                    items:
                      description: ManagementToken is one caller of the management
                        API.
                      properties:
                        grantableRoles:
                          description: 'GrantableRoles are the only roles that it
                            may give a key. Default: none.'
                          items:
                            maxLength: 128
                            pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                        name:
                          description: Name that the log gives the caller.
                          maxLength: 63
                          minLength: 1
                          type: string
                        tokenHash:
                          description: TokenHash is "sha256:" and the hex SHA-256
                            of the token.
                          maxLength: 71
                          pattern: ^sha256:[0-9a-fA-F]{64}$
                          type: string
                      required:
                      - name
                      - tokenHash
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
              placeholders:
                additionalProperties:
                  type: string
                description: Placeholders replace {name} in the query values of a
                  resource URI.
                maxProperties: 32
                type: object
              rateLimit:
                description: RateLimit sets how much one caller may ask for.
                properties:
                  accountRequestsPerMinute:
                    description: |-
                      AccountRequestsPerMinute is the most that all callers of one account get
                      together. Default: no such limit.
                    format: int32
                    minimum: 1
                    type: integer
                  burst:
                    description: 'Burst is the most that one key gets at once. Default:
                      its whole limit.'
                    format: int32
                    minimum: 1
                    type: integer
                  maxInFlight:
                    description: |-
                      MaxInFlight is the most requests that one caller may have open on one
                      replica; more get 503. Default: 128.
                    format: int32
                    minimum: 1
                    type: integer
                  requestsPerMinute:
                    description: |-
                      RequestsPerMinute is the most that one key gets in any 60 seconds, over all
                      replicas. Default: 120.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              redis:
                description: |-
                  Redis shares limits and the cache between replicas. Omitted: the operator
                  runs a Valkey for this gateway.
                properties:
                  tls:
                    description: TLS sets a private CA or a client certificate for
                      rediss://.
                    properties:
                      caFrom:
                        description: CAFrom holds PEM certificates to trust in place
                          of the public roots.
                        properties:
                          secretKeyRef:
                            description: 'SecretKeyRef names a value of a Secret labelled
                              postern.dev/credential: "true".'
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
                        - secretKeyRef
                        type: object
                      certificateFrom:
                        description: CertificateFrom holds a PEM client certificate,
                          for mutual TLS.
                        properties:
                          secretKeyRef:
                            description: 'SecretKeyRef names a value of a Secret labelled
                              postern.dev/credential: "true".'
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
                        - secretKeyRef
                        type: object
                      keyFrom:
                        description: KeyFrom holds that certificate's PEM private
                          key.
                        properties:
                          secretKeyRef:
                            description: 'SecretKeyRef names a value of a Secret labelled
                              postern.dev/credential: "true".'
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
                        - secretKeyRef
                        type: object
                      serverName:
                        description: 'ServerName to verify. Default: the URL''s host.'
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set certificateFrom and keyFrom together
                      rule: has(self.certificateFrom) == has(self.keyFrom)
                  topology:
                    description: 'Topology says what the URL points at. Default: Standalone.'
                    enum:
                    - Standalone
                    - Sentinel
                    - Cluster
                    type: string
                  urlFrom:
                    description: URLFrom holds a redis:// or rediss:// URL, with user
                      and password if any.
                    properties:
                      secretKeyRef:
                        description: 'SecretKeyRef names a value of a Secret labelled
                          postern.dev/credential: "true".'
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
                    - secretKeyRef
                    type: object
                required:
                - urlFrom
                type: object
              resourceGroups:
                description: ResourceGroups offer upstream paths as MCP resources.
                items:
                  description: ResourceGroup is the namespace of resources/{namespace}/list,
                    read and write.
                  properties:
                    allowPrefixes:
                      description: |-
                        AllowPrefixes are further URIs that may be read through this group, with all
                        below them. Where another group has such a resource, its roles and response apply.
                      items:
                        maxLength: 512
                        pattern: ^/
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    default:
                      description: |-
                        Default makes this group serve the methods that name no group. With no
                        default, those cover all groups.
                      type: boolean
                    name:
                      description: Name of the group.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$
                      type: string
                    resources:
                      description: Resources of the group, in the order listed. Tools
                        with `resource` follow them.
                      items:
                        description: Resource is an upstream collection and every
                          item below it.
                        properties:
                          allowWrite:
                            description: |-
                              AllowWrite permits writes: POST to the collection or to a URI that ends in
                              /create, PATCH to an item.
                            type: boolean
                          audit:
                            description: Audit writes a line for every read too. The
                              one argument is uri.
                            properties:
                              action:
                                description: 'Action names the line. Default: read
                                  or write.'
                                maxLength: 128
                                type: string
                              arguments:
                                description: Arguments whose values go into the line.
                                  No others do.
                                items:
                                  type: string
                                maxItems: 32
                                type: array
                                x-kubernetes-list-type: set
                            type: object
                          defaults:
                            description: Defaults are query parameters for reads of
                              the collection, unless the URI sets them.
                            items:
                              description: QueryDefault is a query parameter that
                                a caller may override.
                              properties:
                                jq:
                                  description: JQ computes the value instead.
                                  maxLength: 65536
                                  type: string
                                name:
                                  description: Name of the parameter.
                                  maxLength: 256
                                  minLength: 1
                                  type: string
                                value:
                                  description: Value is a fixed value.
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                              type: object
                            maxItems: 32
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          description:
                            description: Description tells a model what the resource
                              holds and takes.
                            maxLength: 8192
                            type: string
                          expandLinks:
                            description: ExpandLinks fills in members of linked objects.
                            properties:
                              fields:
                                description: Fields are copied from the linked object.
                                items:
                                  type: string
                                maxItems: 32
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              key:
                                description: 'Key is the member that holds a link.
                                  Default: @id.'
                                maxLength: 128
                                type: string
                              max:
                                description: 'Max is the most distinct links that
                                  one read follows. Default: 10.'
                                format: int32
                                maximum: 100
                                minimum: 1
                                type: integer
                              prefix:
                                description: Prefix goes before a link to make it
                                  a resource URI.
                                maxLength: 256
                                type: string
                            required:
                            - fields
                            type: object
                          name:
                            description: 'Name that lists show. Default: the URI.'
                            maxLength: 256
                            type: string
                          path:
                            description: 'Path at the upstream. Default: the URI.'
                            maxLength: 512
                            pattern: ^/
                            type: string
                          response:
                            description: Response shapes what is read and what a write
                              returns.
                            properties:
                              errors:
                                description: Errors say what a caller is told for
                                  an upstream status.
                                items:
                                  description: ErrorMapping says what a caller is
                                    told for one upstream status.
                                  properties:
                                    jq:
                                      description: |-
                                        JQ computes the error from the reply's body (null for 5xx). A string is sent
                                        bare, anything else as JSON.
                                      maxLength: 65536
                                      minLength: 1
                                      type: string
                                    status:
                                      description: Status of the upstream's reply.
                                      format: int32
                                      maximum: 599
                                      minimum: 300
                                      type: integer
                                    text:
                                      description: Text is the whole error.
                                      maxLength: 2048
                                      minLength: 1
                                      type: string
                                  required:
                                  - status
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set exactly one of text and jq
                                    rule: has(self.text) != has(self.jq)
                                maxItems: 32
                                type: array
                                x-kubernetes-list-map-keys:
                                - status
                                x-kubernetes-list-type: map
                              fields:
                                description: Fields is an allow-list of dotted paths.
                                  It looks through arrays.
                                items:
                                  type: string
                                maxItems: 512
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              jq:
                                description: JQ computes the result from the reply,
                                  or from the object of step results.
                                maxLength: 65536
                                type: string
                              omit:
                                description: Omit drops members of these names, or
                                  dotted paths, at any depth.
                                items:
                                  type: string
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: set
                              wrap:
                                description: Wrap puts the result in an object under
                                  this name.
                                maxLength: 128
                                type: string
                            type: object
                          roles:
                            description: 'Roles that may use it, besides the group''s.
                              Default: every caller.'
                            items:
                              maxLength: 128
                              pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                              type: string
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: set
                          upstream:
                            description: 'Upstream that is called. Default: the group''s.'
                            maxLength: 63
                            type: string
                          uri:
                            description: 'URI that callers use: a path.'
                            maxLength: 512
                            pattern: ^/
                            type: string
                          writePath:
                            description: 'WritePath is where writes go. Default: the
                              path.'
                            maxLength: 512
                            pattern: ^/
                            type: string
                          writeRoles:
                            description: 'WriteRoles that may write, besides `roles`.
                              Default: every reader.'
                            items:
                              maxLength: 128
                              pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                              type: string
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: set
                        required:
                        - uri
                        type: object
                      maxItems: 128
                      type: array
                      x-kubernetes-list-map-keys:
                      - uri
                      x-kubernetes-list-type: map
                    roles:
                      description: 'Roles that may use anything in the group: any
                        one of them. Default: every caller.'
                      items:
                        maxLength: 128
                        pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    upstream:
                      description: Upstream of the group's resources and prefixes.
                        Optional when there is one.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              server:
                description: Server sets how the endpoint presents itself and what
                  it accepts.
                properties:
                  cors:
                    description: CORS lets browsers on other origins call. Any other
                      Origin gets 403.
                    properties:
                      allowedOrigins:
                        description: |-
                          AllowedOrigins, such as https://app.example.com, may call with credentials.
                          "*" lets every other origin call without them.
                        items:
                          maxLength: 256
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                  healthPath:
                    description: HealthPath, if set, is a liveness check on the public
                      port that needs no key.
                    maxLength: 256
                    pattern: ^(/[A-Za-z0-9._~-]+)+$
                    type: string
                  instructions:
                    description: Instructions tell a model how to use this server.
                    maxLength: 32768
                    type: string
                  maxBatchSize:
                    description: 'MaxBatchSize is the longest JSON-RPC batch; 0 refuses
                      batches. Default: 20.'
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  maxBodyBytes:
                    description: 'MaxBodyBytes is the largest request body; a larger
                      one gets 413. Default: 1 MiB.'
                    format: int64
                    maximum: 67108864
                    minimum: 1
                    type: integer
                  messages:
                    description: Messages replace the server's own wording.
                    properties:
                      unknownTool:
                        description: |-
                          UnknownTool, if set, answers a call of an unknown tool as a tool error with
                          this text. Unset: JSON-RPC error -32602.
                        maxLength: 1024
                        type: string
                      upstreamFailed:
                        description: UpstreamFailed is said when an upstream fails
                          and no `errors` entry applies.
                        maxLength: 1024
                        type: string
                    type: object
                  name:
                    description: 'Name in serverInfo. Default: the gateway''s name.'
                    maxLength: 128
                    type: string
                  path:
                    description: 'Path of the MCP endpoint. Default: /mcp.'
                    maxLength: 256
                    pattern: ^(/[A-Za-z0-9._~-]+)+$
                    type: string
                  protocolVersions:
                    description: 'ProtocolVersions are the MCP revisions to speak.
                      Default: all.'
                    items:
                      enum:
                      - "2024-11-05"
                      - "2025-03-26"
                      - "2025-06-18"
                      - "2025-11-25"
                      - "2026-07-28"
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: set
                  timeZone:
                    description: 'TimeZone of jq''s date helpers, as an IANA name.
                      Default: UTC.'
                    maxLength: 64
                    type: string
                  toolSearch:
                    description: ToolSearch lists search_tools and call_tool in place
                      of all the tools.
                    type: boolean
                  trustedProxies:
                    description: |-
                      TrustedProxies are the CIDRs whose X-Forwarded-For names the client.
                      Default: none, so the client is the connection's peer.
                    items:
                      maxLength: 64
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  unknownArguments:
                    description: |-
                      UnknownArguments says what becomes of an argument that a tool does not
                      declare: Reject names it in an error, Ignore drops it. Default: Reject.
                    enum:
                    - Reject
                    - Ignore
                    type: string
                  version:
                    description: 'Version in serverInfo. Default: 1.0.0.'
                    maxLength: 64
                    type: string
                type: object
              tools:
                description: Tools are the gateway's own operations. An MCPToolSet
                  adds more.
                items:
                  description: 'Tool is an operation: arguments, then one request
                    or several steps, then a shaped result.'
                  properties:
                    annotations:
                      description: Annotations override the hints that follow from
                        the HTTP methods.
                      properties:
                        destructiveHint:
                          description: |-
                            DestructiveHint says that the tool may overwrite or delete. Default: true
                            if it sends PUT, PATCH or DELETE.
                          type: boolean
                        idempotentHint:
                          description: IdempotentHint says that repeating a call changes
                            nothing more.
                          type: boolean
                        openWorldHint:
                          description: OpenWorldHint says that the tool reaches beyond
                            a closed set of data.
                          type: boolean
                        readOnlyHint:
                          description: |-
                            ReadOnlyHint says that the tool changes nothing. Default: true if it sends
                            only GET, HEAD or OPTIONS. A tool that is not read-only counts as a write.
                          type: boolean
                      type: object
                    audit:
                      description: Audit writes a line for every call. Writes and
                        refusals get one regardless.
                      properties:
                        action:
                          description: 'Action names the line. Default: read or write.'
                          maxLength: 128
                          type: string
                        arguments:
                          description: Arguments whose values go into the line. No
                            others do.
                          items:
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: set
                      type: object
                    builtin:
                      description: |-
                        Builtin is an operation of Postern's own: RequestKey files an ApiKeyRequest
                        for the caller, and CollectKey hands over the key once that is approved.
                      enum:
                      - RequestKey
                      - CollectKey
                      type: string
                    cache:
                      description: Cache keeps each caller's results until they expire
                        or the account writes.
                      properties:
                        ttl:
                          description: 'TTL is an entry''s lifetime. Default: the
                            gateway''s.'
                          maxLength: 32
                          pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?(h|m|s|ms)){1,4}$
                          type: string
                      type: object
                    description:
                      description: Description tells a model what the tool does.
                      maxLength: 32768
                      type: string
                    input:
                      description: 'Input is the JSON Schema of the arguments. Default:
                        no arguments.'
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Name that clients call.
                      pattern: ^[A-Za-z0-9_.-]{1,128}$
                      type: string
                    output:
                      description: |-
                        Output is the JSON Schema of the result. If set, results are also sent as
                        structured content, and one that does not fit is an error.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    request:
                      description: Request is the tool's one upstream request.
                      properties:
                        body:
                          description: Body sets the body's media type and, optionally,
                            its whole value.
                          properties:
                            argument:
                              description: Argument is the whole body. The other arguments
                                then go to the query.
                              maxLength: 256
                              type: string
                            contentType:
                              description: |-
                                ContentType picks the encoding: JSON, application/x-www-form-urlencoded,
                                multipart/form-data, or any other type, for which the value is a string or
                                a file. Default: application/json.
                              maxLength: 256
                              type: string
                            encoding:
                              description: Encoding sets how single members of a form
                                or multipart body are written.
                              items:
                                description: MemberEncoding sets how one member of
                                  a form or multipart body is written.
                                properties:
                                  contentType:
                                    description: ContentType of the member's part.
                                    maxLength: 256
                                    type: string
                                  explode:
                                    description: 'Explode writes each item on its
                                      own. Default: true for style form.'
                                    type: boolean
                                  file:
                                    description: |-
                                      File sends the member as a file, or an array as several. A file is a string
                                      of text, or {filename, contentType, text | base64}.
                                    type: boolean
                                  name:
                                    description: Name of the member.
                                    maxLength: 256
                                    type: string
                                  style:
                                    description: Style of a form member, as for a
                                      parameter.
                                    enum:
                                    - form
                                    - spaceDelimited
                                    - pipeDelimited
                                    - tabDelimited
                                    - deepObject
                                    - json
                                    type: string
                                required:
                                - name
                                type: object
                              maxItems: 256
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            jq:
                              description: |-
                                JQ computes the whole body. No other argument is then sent unless a
                                parameter places it.
                              maxLength: 65536
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set at most one of argument and jq
                            rule: '!(has(self.argument) && has(self.jq))'
                        method:
                          description: 'Method of the request. Default: GET.'
                          enum:
                          - GET
                          - HEAD
                          - POST
                          - PUT
                          - PATCH
                          - DELETE
                          - OPTIONS
                          type: string
                        parameters:
                          description: Parameters place arguments, fixed values or
                            computed values.
                          items:
                            description: |-
                              Parameter places one value in a request. With none of argument, value and
                              jq, it takes the argument of its own name. An absent value is left out.
                            properties:
                              argument:
                                description: Argument that supplies the value.
                                maxLength: 256
                                type: string
                              explode:
                                description: 'Explode writes each item on its own.
                                  Default: true for style form.'
                                type: boolean
                              in:
                                description: 'In is where the value goes; body means
                                  a member of the body. Default: query.'
                                enum:
                                - path
                                - query
                                - header
                                - cookie
                                - body
                                type: string
                              jq:
                                description: JQ computes the value; null leaves it
                                  out.
                                maxLength: 65536
                                type: string
                              name:
                                description: Name that the upstream knows.
                                maxLength: 256
                                minLength: 1
                                type: string
                              style:
                                description: |-
                                  Style is OpenAPI's way to write arrays and objects, or json for JSON text.
                                  Default: form in queries, cookies and forms; simple elsewhere.
                                enum:
                                - simple
                                - label
                                - matrix
                                - form
                                - spaceDelimited
                                - pipeDelimited
                                - tabDelimited
                                - deepObject
                                - json
                                type: string
                              value:
                                description: Value is a fixed value.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - name
                            type: object
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: atomic
                        path:
                          description: |-
                            Path below the upstream's URL. {name} takes the path parameter of that name,
                            else the argument, escaped as one segment.
                          maxLength: 2048
                          pattern: ^/
                          type: string
                      required:
                      - path
                      type: object
                    resource:
                      description: Resource offers the same operation as a resource
                        of a group.
                      properties:
                        group:
                          description: Group that lists the resource.
                          maxLength: 63
                          type: string
                        uri:
                          description: URI of the resource.
                          maxLength: 512
                          pattern: ^/
                          type: string
                        write:
                          description: Write makes the resource answer writes instead
                            of reads.
                          type: boolean
                      required:
                      - group
                      - uri
                      type: object
                    response:
                      description: Response shapes the result.
                      properties:
                        errors:
                          description: Errors say what a caller is told for an upstream
                            status.
                          items:
                            description: ErrorMapping says what a caller is told for
                              one upstream status.
                            properties:
                              jq:
                                description: |-
                                  JQ computes the error from the reply's body (null for 5xx). A string is sent
                                  bare, anything else as JSON.
                                maxLength: 65536
                                minLength: 1
                                type: string
                              status:
                                description: Status of the upstream's reply.
                                format: int32
                                maximum: 599
                                minimum: 300
                                type: integer
                              text:
                                description: Text is the whole error.
                                maxLength: 2048
                                minLength: 1
                                type: string
                            required:
                            - status
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of text and jq
                              rule: has(self.text) != has(self.jq)
                          maxItems: 32
                          type: array
                          x-kubernetes-list-map-keys:
                          - status
                          x-kubernetes-list-type: map
                        fields:
                          description: Fields is an allow-list of dotted paths. It
                            looks through arrays.
                          items:
                            type: string
                          maxItems: 512
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        jq:
                          description: JQ computes the result from the reply, or from
                            the object of step results.
                          maxLength: 65536
                          type: string
                        omit:
                          description: Omit drops members of these names, or dotted
                            paths, at any depth.
                          items:
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: set
                        wrap:
                          description: Wrap puts the result in an object under this
                            name.
                          maxLength: 128
                          type: string
                      type: object
                    rest:
                      description: REST offers the same operation as an HTTP route.
                      properties:
                        method:
                          description: 'Method of the route. Default: GET.'
                          enum:
                          - GET
                          - HEAD
                          - POST
                          - PUT
                          - PATCH
                          - DELETE
                          - OPTIONS
                          type: string
                        path:
                          description: Path of the route, where a segment {name} is
                            that argument.
                          maxLength: 512
                          pattern: ^(/([A-Za-z0-9._~-]+|\{[^/{}]+\}))+$
                          type: string
                      required:
                      - path
                      type: object
                    roles:
                      description: 'Roles that may call: any one of them. Default:
                        every caller.'
                      items:
                        maxLength: 128
                        pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    steps:
                      description: Steps are several requests, run side by side unless
                        `needs` orders them.
                      items:
                        description: |-
                          Step is one named request of a composed operation. It sends only the
                          arguments that its path and parameters name. Its result is $steps.<name>.
                        properties:
                          forEach:
                            description: |-
                              ForEach sends the request once for each item. The result is then the array
                              of their results, in the items' order.
                            properties:
                              jq:
                                description: JQ gives the array of items. Each is
                                  $item in the request's programs.
                                maxLength: 65536
                                minLength: 1
                                type: string
                              maxItems:
                                description: 'MaxItems is the most items; more is
                                  an error. Default: 1000.'
                                format: int32
                                minimum: 1
                                type: integer
                            required:
                            - jq
                            type: object
                          name:
                            description: Name of the step.
                            pattern: ^[A-Za-z_][A-Za-z0-9_]{0,62}$
                            type: string
                          needs:
                            description: Needs are the steps whose results this one
                              reads.
                            items:
                              type: string
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: set
                          paginate:
                            description: Paginate reads every page. The result is
                              then the array of all items.
                            properties:
                              cursor:
                                description: Cursor passes a value from each page
                                  to the next request.
                                properties:
                                  jq:
                                    description: JQ gives the next cursor from a page;
                                      null, false or "" ends.
                                    maxLength: 65536
                                    minLength: 1
                                    type: string
                                  parameter:
                                    description: Parameter of the query that takes
                                      the cursor.
                                    maxLength: 256
                                    minLength: 1
                                    type: string
                                required:
                                - jq
                                - parameter
                                type: object
                              items:
                                description: |-
                                  Items gives the array of a page's items. Keeping only what is needed saves
                                  memory. Default: the page is that array.
                                properties:
                                  jq:
                                    description: JQ is the program's source.
                                    maxLength: 65536
                                    minLength: 1
                                    type: string
                                required:
                                - jq
                                type: object
                              linkHeader:
                                description: LinkHeader follows rel="next" in the
                                  Link header.
                                type: object
                              maxItems:
                                description: 'MaxItems is the most items to gather;
                                  more is an error. Default: 250000.'
                                format: int32
                                minimum: 1
                                type: integer
                              maxPages:
                                description: 'MaxPages is the most pages to read;
                                  more is an error. Default: 10000.'
                                format: int32
                                minimum: 1
                                type: integer
                              nextLink:
                                description: NextLink gives the next page's URL from
                                  a page, or null after the last.
                                properties:
                                  jq:
                                    description: JQ is the program's source.
                                    maxLength: 65536
                                    minLength: 1
                                    type: string
                                required:
                                - jq
                                type: object
                              page:
                                description: Page counts up a query parameter until
                                  a page has no items.
                                properties:
                                  parameter:
                                    description: 'Parameter of the query that takes
                                      the number. Default: page.'
                                    maxLength: 256
                                    type: string
                                  start:
                                    description: 'Start is the first page''s number.
                                      Default: 1.'
                                    format: int32
                                    minimum: 0
                                    type: integer
                                type: object
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of nextLink, linkHeader, cursor
                                and page
                              rule: (has(self.nextLink)?1:0) + (has(self.linkHeader)?1:0)
                                + (has(self.cursor)?1:0) + (has(self.page)?1:0) ==
                                1
                          request:
                            description: Request to send.
                            properties:
                              body:
                                description: Body sets the body's media type and,
                                  optionally, its whole value.
                                properties:
                                  argument:
                                    description: Argument is the whole body. The other
                                      arguments then go to the query.
                                    maxLength: 256
                                    type: string
                                  contentType:
                                    description: |-
                                      ContentType picks the encoding: JSON, application/x-www-form-urlencoded,
                                      multipart/form-data, or any other type, for which the value is a string or
                                      a file. Default: application/json.
                                    maxLength: 256
                                    type: string
                                  encoding:
                                    description: Encoding sets how single members
                                      of a form or multipart body are written.
                                    items:
                                      description: MemberEncoding sets how one member
                                        of a form or multipart body is written.
                                      properties:
                                        contentType:
                                          description: ContentType of the member's
                                            part.
                                          maxLength: 256
                                          type: string
                                        explode:
                                          description: 'Explode writes each item on
                                            its own. Default: true for style form.'
                                          type: boolean
                                        file:
                                          description: |-
                                            File sends the member as a file, or an array as several. A file is a string
                                            of text, or {filename, contentType, text | base64}.
                                          type: boolean
                                        name:
                                          description: Name of the member.
                                          maxLength: 256
                                          type: string
                                        style:
                                          description: Style of a form member, as
                                            for a parameter.
                                          enum:
                                          - form
                                          - spaceDelimited
                                          - pipeDelimited
                                          - tabDelimited
                                          - deepObject
                                          - json
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    maxItems: 256
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  jq:
                                    description: |-
                                      JQ computes the whole body. No other argument is then sent unless a
                                      parameter places it.
                                    maxLength: 65536
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: set at most one of argument and jq
                                  rule: '!(has(self.argument) && has(self.jq))'
                              method:
                                description: 'Method of the request. Default: GET.'
                                enum:
                                - GET
                                - HEAD
                                - POST
                                - PUT
                                - PATCH
                                - DELETE
                                - OPTIONS
                                type: string
                              parameters:
                                description: Parameters place arguments, fixed values
                                  or computed values.
                                items:
                                  description: |-
                                    Parameter places one value in a request. With none of argument, value and
                                    jq, it takes the argument of its own name. An absent value is left out.
                                  properties:
                                    argument:
                                      description: Argument that supplies the value.
                                      maxLength: 256
                                      type: string
                                    explode:
                                      description: 'Explode writes each item on its
                                        own. Default: true for style form.'
                                      type: boolean
                                    in:
                                      description: 'In is where the value goes; body
                                        means a member of the body. Default: query.'
                                      enum:
                                      - path
                                      - query
                                      - header
                                      - cookie
                                      - body
                                      type: string
                                    jq:
                                      description: JQ computes the value; null leaves
                                        it out.
                                      maxLength: 65536
                                      type: string
                                    name:
                                      description: Name that the upstream knows.
                                      maxLength: 256
                                      minLength: 1
                                      type: string
                                    style:
                                      description: |-
                                        Style is OpenAPI's way to write arrays and objects, or json for JSON text.
                                        Default: form in queries, cookies and forms; simple elsewhere.
                                      enum:
                                      - simple
                                      - label
                                      - matrix
                                      - form
                                      - spaceDelimited
                                      - pipeDelimited
                                      - tabDelimited
                                      - deepObject
                                      - json
                                      type: string
                                    value:
                                      description: Value is a fixed value.
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - name
                                  type: object
                                maxItems: 256
                                type: array
                                x-kubernetes-list-type: atomic
                              path:
                                description: |-
                                  Path below the upstream's URL. {name} takes the path parameter of that name,
                                  else the argument, escaped as one segment.
                                maxLength: 2048
                                pattern: ^/
                                type: string
                            required:
                            - path
                            type: object
                          upstream:
                            description: 'Upstream that is called. Default: the tool''s.'
                            maxLength: 63
                            type: string
                        required:
                        - name
                        - request
                        type: object
                      maxItems: 32
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    timeout:
                      description: 'Timeout of all steps together. Default: 60s.'
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?(h|m|s|ms)){1,4}$
                      type: string
                    title:
                      description: Title that clients show to people.
                      maxLength: 256
                      type: string
                    upstream:
                      description: Upstream that is called. Optional when there is
                        one.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of request, steps and builtin
                    rule: (has(self.request)?1:0) + (has(self.steps)?1:0) + (has(self.builtin)?1:0)
                      == 1
                maxItems: 2000
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              upstreams:
                description: Upstreams are the APIs and MCP servers behind the gateway.
                items:
                  description: Upstream is an API or MCP server behind the gateway.
                  properties:
                    basicAuth:
                      description: BasicAuth signs in with a user name and password.
                      properties:
                        passwordFrom:
                          description: PasswordFrom holds the password.
                          properties:
                            secretKeyRef:
                              description: 'SecretKeyRef names a value of a Secret
                                labelled postern.dev/credential: "true".'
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
                          - secretKeyRef
                          type: object
                        username:
                          description: Username to sign in as.
                          maxLength: 256
                          pattern: ^[^:]*$
                          type: string
                      required:
                      - passwordFrom
                      - username
                      type: object
                    errors:
                      description: Errors apply to every tool of this upstream, after
                        the tool's own.
                      items:
                        description: ErrorMapping says what a caller is told for one
                          upstream status.
                        properties:
                          jq:
                            description: |-
                              JQ computes the error from the reply's body (null for 5xx). A string is sent
                              bare, anything else as JSON.
                            maxLength: 65536
                            minLength: 1
                            type: string
                          status:
                            description: Status of the upstream's reply.
                            format: int32
                            maximum: 599
                            minimum: 300
                            type: integer
                          text:
                            description: Text is the whole error.
                            maxLength: 2048
                            minLength: 1
                            type: string
                        required:
                        - status
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of text and jq
                          rule: has(self.text) != has(self.jq)
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - status
                      x-kubernetes-list-type: map
                    headers:
                      description: Headers are sent with every request.
                      items:
                        description: NamedValue is a header or query parameter that
                          no caller can set.
                        properties:
                          accountCredential:
                            description: |-
                              AccountCredential takes the value from the entry of this name in the calling
                              Account's credentials. A caller without one is refused.
                            maxLength: 63
                            type: string
                          name:
                            description: Name of the header or parameter.
                            maxLength: 128
                            minLength: 1
                            type: string
                          prefix:
                            description: Prefix goes before the value, such as "Bearer
                              ".
                            maxLength: 128
                            type: string
                          secretKeyRef:
                            description: SecretKeyRef takes the value from a Secret.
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
                          value:
                            description: Value in plain text.
                            maxLength: 8192
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and accountCredential
                          rule: (has(self.value)?1:0) + (has(self.secretKeyRef)?1:0)
                            + (has(self.accountCredential)?1:0) == 1
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    maxInFlight:
                      description: |-
                        MaxInFlight is the most requests that one replica has open to this
                        upstream; more get 503. Default: 1024.
                      format: int32
                      minimum: 1
                      type: integer
                    maxResponseBytes:
                      description: 'MaxResponseBytes is the largest reply that is
                        read. Default: 16 MiB.'
                      format: int64
                      maximum: 268435456
                      minimum: 1
                      type: integer
                    mcp:
                      description: |-
                        MCP marks the upstream as an MCP server whose tools, resources and prompts
                        are merged with the gateway's own.
                      properties:
                        exclude:
                          description: Exclude drops the names that match one of these
                            patterns.
                          items:
                            type: string
                          maxItems: 512
                          type: array
                          x-kubernetes-list-type: set
                        include:
                          description: |-
                            Include keeps only the names that match one of these patterns, where * is
                            any text. Names are matched without the prefix. Default: all.
                          items:
                            type: string
                          maxItems: 512
                          type: array
                          x-kubernetes-list-type: set
                        prefix:
                          description: |-
                            Prefix starts each tool's and prompt's name. Default: the upstream's name
                            and "_". "" adds none.
                          pattern: ^[A-Za-z0-9_.-]{0,64}$
                          type: string
                        refresh:
                          description: 'Refresh is how often servers look for changes.
                            Default: 5m for OpenAPI, 30s for MCP.'
                          maxLength: 32
                          pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?(h|m|s|ms)){1,4}$
                          type: string
                        roles:
                          description: 'Roles that may use what is discovered: any
                            one of them. Default: every caller.'
                          items:
                            maxLength: 128
                            pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                      type: object
                    name:
                      description: Name by which tools refer to it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$
                      type: string
                    oauth2:
                      description: OAuth2 signs in with the client credentials grant.
                      properties:
                        clientID:
                          description: ClientID of the gateway.
                          maxLength: 256
                          minLength: 1
                          type: string
                        clientSecretFrom:
                          description: ClientSecretFrom holds the client's secret.
                          properties:
                            secretKeyRef:
                              description: 'SecretKeyRef names a value of a Secret
                                labelled postern.dev/credential: "true".'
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
                          - secretKeyRef
                          type: object
                        parameters:
                          additionalProperties:
                            type: string
                          description: Parameters are added to the token request,
                            such as audience or resource.
                          maxProperties: 16
                          type: object
                        scopes:
                          description: Scopes to ask for.
                          items:
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: set
                        tokenURL:
                          description: TokenURL is the provider's token endpoint.
                          maxLength: 2048
                          pattern: ^https?://
                          type: string
                      required:
                      - clientID
                      - clientSecretFrom
                      - tokenURL
                      type: object
                    openapi:
                      description: OpenAPI makes tools from the API's own description.
                      properties:
                        exclude:
                          description: Exclude drops the names that match one of these
                            patterns.
                          items:
                            type: string
                          maxItems: 512
                          type: array
                          x-kubernetes-list-type: set
                        include:
                          description: |-
                            Include keeps only the names that match one of these patterns, where * is
                            any text. Names are matched without the prefix. Default: all.
                          items:
                            type: string
                          maxItems: 512
                          type: array
                          x-kubernetes-list-type: set
                        maxNameLength:
                          description: 'MaxNameLength caps tool names, for clients
                            that add a prefix of their own. Default: 64.'
                          format: int32
                          maximum: 64
                          minimum: 32
                          type: integer
                        methods:
                          description: 'Methods to offer. Default: GET only, so nothing
                            writes until someone says so.'
                          items:
                            description: Method is an HTTP method.
                            enum:
                            - GET
                            - HEAD
                            - POST
                            - PUT
                            - PATCH
                            - DELETE
                            - OPTIONS
                            type: string
                          maxItems: 7
                          type: array
                          x-kubernetes-list-type: set
                        overrides:
                          description: Overrides change single discovered tools.
                          items:
                            description: ToolOverride changes one discovered tool.
                            properties:
                              description:
                                description: Description replaces the document's.
                                maxLength: 32768
                                type: string
                              fields:
                                description: Fields is an allow-list for the result,
                                  as in a tool's response.
                                items:
                                  type: string
                                maxItems: 512
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              fixedArguments:
                                additionalProperties:
                                  x-kubernetes-preserve-unknown-fields: true
                                description: FixedArguments are always sent with these
                                  values, and callers do not see them.
                                maxProperties: 64
                                type: object
                              hiddenArguments:
                                description: HiddenArguments are optional arguments
                                  that callers do not see and that are never sent.
                                items:
                                  type: string
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: set
                              name:
                                description: Name of the tool, without the prefix.
                                maxLength: 128
                                minLength: 1
                                type: string
                              omit:
                                description: Omit drops members of these names from
                                  the result, at any depth.
                                items:
                                  type: string
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: set
                              roles:
                                description: Roles replace the source's.
                                items:
                                  maxLength: 128
                                  pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                                  type: string
                                maxItems: 64
                                type: array
                                x-kubernetes-list-type: set
                            required:
                            - name
                            type: object
                          maxItems: 512
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        prefix:
                          description: 'Prefix starts each tool''s name. Default:
                            none.'
                          pattern: ^[A-Za-z0-9_-]{0,24}$
                          type: string
                        refresh:
                          description: 'Refresh is how often servers look for changes.
                            Default: 5m for OpenAPI, 30s for MCP.'
                          maxLength: 32
                          pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?(h|m|s|ms)){1,4}$
                          type: string
                        roles:
                          description: 'Roles that may use what is discovered: any
                            one of them. Default: every caller.'
                          items:
                            maxLength: 128
                            pattern: ^[^,\x00-\x20\x7f]([^,\x00-\x1f\x7f]*[^,\x00-\x20\x7f])?$
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                        tags:
                          description: 'Tags keeps only operations with one of these
                            tags. Default: all.'
                          items:
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: set
                        url:
                          description: |-
                            URL of the document, which may be relative to the upstream's; never a file.
                            It is fetched with the upstream's credentials only if it is on the upstream's host.
                          maxLength: 2048
                          minLength: 1
                          type: string
                      required:
                      - url
                      type: object
                    query:
                      description: Query parameters are sent with every request.
                      items:
                        description: NamedValue is a header or query parameter that
                          no caller can set.
                        properties:
                          accountCredential:
                            description: |-
                              AccountCredential takes the value from the entry of this name in the calling
                              Account's credentials. A caller without one is refused.
                            maxLength: 63
                            type: string
                          name:
                            description: Name of the header or parameter.
                            maxLength: 128
                            minLength: 1
                            type: string
                          prefix:
                            description: Prefix goes before the value, such as "Bearer
                              ".
                            maxLength: 128
                            type: string
                          secretKeyRef:
                            description: SecretKeyRef takes the value from a Secret.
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
                          value:
                            description: Value in plain text.
                            maxLength: 8192
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and accountCredential
                          rule: (has(self.value)?1:0) + (has(self.secretKeyRef)?1:0)
                            + (has(self.accountCredential)?1:0) == 1
                      maxItems: 32
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    timeout:
                      description: 'Timeout of one request. Default: 30s.'
                      maxLength: 32
                      pattern: ^([0-9]{1,6}(\.[0-9]{1,3})?(h|m|s|ms)){1,4}$
                      type: string
                    tls:
                      description: TLS sets a private CA or a client certificate.
                      properties:
                        caFrom:
                          description: CAFrom holds PEM certificates to trust in place
                            of the public roots.
                          properties:
                            secretKeyRef:
                              description: 'SecretKeyRef names a value of a Secret
                                labelled postern.dev/credential: "true".'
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
                          - secretKeyRef
                          type: object
                        certificateFrom:
                          description: CertificateFrom holds a PEM client certificate,
                            for mutual TLS.
                          properties:
                            secretKeyRef:
                              description: 'SecretKeyRef names a value of a Secret
                                labelled postern.dev/credential: "true".'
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
                          - secretKeyRef
                          type: object
                        keyFrom:
                          description: KeyFrom holds that certificate's PEM private
                            key.
                          properties:
                            secretKeyRef:
                              description: 'SecretKeyRef names a value of a Secret
                                labelled postern.dev/credential: "true".'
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
                          - secretKeyRef
                          type: object
                        serverName:
                          description: 'ServerName to verify. Default: the URL''s
                            host.'
                          maxLength: 253
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: set certificateFrom and keyFrom together
                        rule: has(self.certificateFrom) == has(self.keyFrom)
                    url:
                      description: URL is the base of every request. No request leaves
                        its host or path.
                      maxLength: 2048
                      pattern: ^https?://
                      type: string
                  required:
                  - name
                  - url
                  type: object
                  x-kubernetes-validations:
                  - message: set at most one of openapi and mcp
                    rule: '!(has(self.openapi) && has(self.mcp))'
                  - message: set at most one of basicAuth and oauth2
                    rule: '!(has(self.basicAuth) && has(self.oauth2))'
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
          status:
            description: MCPGatewayStatus is what the operator last saw of a gateway.
            properties:
              conditions:
                description: Conditions are Ready, Accepted, ResolvedRefs and Programmed.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              readyReplicas:
                description: ReadyReplicas is the number of server pods that take
                  traffic.
                format: int32
                type: integer
              replicas:
                description: Replicas is the number of server pods.
                format: int32
                type: integer
              selector:
                description: Selector matches the server pods, for autoscalers.
                type: string
              tools:
                description: Tools is the number of tools being served.
                format: int32
                type: integer
              upstreams:
                description: Upstreams describes each upstream as the servers see
                  it.
                items:
                  description: UpstreamStatus describes one upstream as a server sees
                    it.
                  properties:
                    healthy:
                      description: Healthy is false while the upstream's last contact
                        or discovery failed.
                      type: boolean
                    message:
                      description: Message says why the upstream is not healthy.
                      type: string
                    name:
                      description: Name of the upstream.
                      type: string
                    skipped:
                      description: Skipped names the first 50 of them.
                      items:
                        description: SkippedOperation is something an upstream offers
                          that is not served.
                        properties:
                          name:
                            description: Name of the operation, tool, prompt or resource.
                            type: string
                          reason:
                            description: Reason it is not served.
                            type: string
                        required:
                        - name
                        - reason
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    skippedCount:
                      description: SkippedCount is the number of discovered operations
                        that are not served.
                      format: int32
                      type: integer
                    tools:
                      description: Tools is the number of tools that call this upstream.
                      format: int32
                      type: integer
                  required:
                  - healthy
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              url:
                description: URL is the MCP endpoint that clients use.
                type: string
              warnings:
                description: Warnings name settings that are valid but probably not
                  meant.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be a DNS label of at most 40 characters that
            starts with a letter
          rule: self.metadata.name.size() <= 40 && self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.deployment.replicas
        statusReplicasPath: .status.replicas
      status: {}
