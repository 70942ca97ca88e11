openapi: 3.0.3
info:
  title: Postern management API
  version: v1
  description: Manages the accounts and keys of one gateway, with a token from its spec.management.
  license: {name: Apache-2.0}
security: [{token: []}]
paths:
  /v1/namespaces/{namespace}/gateways/{gateway}/accounts/{account}:
    parameters: &account
      - $ref: "#/components/parameters/namespace"
      - $ref: "#/components/parameters/gateway"
      - $ref: "#/components/parameters/account"
    get:
      operationId: getAccount
      summary: Read an account
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
    put:
      operationId: createAccount
      summary: Create an account, unless it exists
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                externalID: {type: string, maxLength: 256, description: "What upstreams call the account. Default: its name. No other account may be called the same."}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        "201": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/namespaces/{namespace}/gateways/{gateway}/accounts/{account}/pause:
    parameters: *account
    post:
      operationId: pauseAccount
      summary: Answer the account's callers with 403
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/namespaces/{namespace}/gateways/{gateway}/accounts/{account}/resume:
    parameters: *account
    post:
      operationId: resumeAccount
      summary: End a pause
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/namespaces/{namespace}/gateways/{gateway}/accounts/{account}/keys:
    parameters: *account
    get:
      operationId: listKeys
      summary: List the account's keys for this gateway
      responses:
        "200":
          description: The keys, by name, revoked ones included.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: createKey
      summary: Create a key
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/KeySettings"}
      responses:
        "201":
          description: The key, which works now and is never shown again.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Key"
                  - type: object
                    required: [key, url]
                    properties:
                      key: {type: string}
                      url: {type: string, description: The gateway's MCP endpoint.}
        "409": {$ref: "#/components/responses/Refusal"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/namespaces/{namespace}/gateways/{gateway}/accounts/{account}/keys/{key}:
    parameters:
      - $ref: "#/components/parameters/namespace"
      - $ref: "#/components/parameters/gateway"
      - $ref: "#/components/parameters/account"
      - {name: key, in: path, required: true, description: The key's name., schema: {type: string}}
    delete:
      operationId: revokeKey
      summary: Revoke a key for good, and free its slot
      responses:
        "200":
          description: The revoked key.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Key"}
        default: {$ref: "#/components/responses/Refusal"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    namespace: {name: namespace, in: path, required: true, schema: {type: string}}
    gateway: {name: gateway, in: path, required: true, schema: {type: string}}
    account: {name: account, in: path, required: true, description: "Lower-case letters, digits, - and .", schema: {type: string}}
  schemas:
    KeySettings:
      type: object
      properties:
        description: {type: string, maxLength: 512}
        subject: {type: string, maxLength: 256, description: "Who uses the key, for upstreams and the audit trail."}
        roles: {type: array, items: {type: string}, description: Among the token's grantableRoles.}
        expiresAt: {type: string, format: date-time}
    Key:
      allOf:
        - $ref: "#/components/schemas/KeySettings"
        - type: object
          required: [name, createdAt, state]
          properties:
            name: {type: string}
            createdAt: {type: string, format: date-time}
            state: {type: string, description: "Admitted while it works. Else why not, such as Revoked or Expired."}
  responses:
    Account:
      description: The account.
      content:
        application/json:
          schema:
            type: object
            required: [name, paused, disabled, keys, maxKeys]
            properties:
              name: {type: string}
              externalID: {type: string}
              paused: {type: boolean}
              disabled: {type: boolean, description: Only the cluster's administrators can change this.}
              keys: {type: integer, description: "Slots taken, over all gateways."}
              maxKeys: {type: integer}
    Refusal:
      description: Why nothing was done.
      content:
        application/json:
          schema:
            type: object
            required: [reason, error]
            properties:
              reason:
                type: string
                enum: [Invalid, Unauthorized, RoleNotGrantable, SharedAccount, NotFound, MethodNotAllowed, KeyLimitReached, AccountExists, ExternalIDTaken, TooLarge, Unavailable]
              error: {type: string}
