---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: mcptoolsets.postern.dev
spec:
  group: postern.dev
  names:
    categories:
    - postern
    kind: MCPToolSet
    listKind: MCPToolSetList
    plural: mcptoolsets
    singular: mcptoolset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.gatewayRef.name
      name: Gateway
      type: string
    - jsonPath: .status.tools
      name: Tools
      type: integer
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
        description: MCPToolSet adds tools to a gateway, so that teams own theirs
          and one typo blocks nobody else.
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
            description: MCPToolSetSpec names a gateway and the tools to add to it.
            properties:
              gatewayRef:
                description: GatewayRef is the gateway that serves the tools.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              tools:
                description: Tools to add. A name that the gateway or an older set
                  has is refused.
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
            required:
            - gatewayRef
            - tools
            type: object
          status:
            description: MCPToolSetStatus is what the operator last saw of an MCPToolSet.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              tools:
                description: |-
                  Tools is the number of this set's tools that the gateway has: after a bad
                  edit, those of the last good version.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
