apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata:
  name: ervazo
spec:
  server:
    version: 1.0.0
    path: /api/mcp
    protocolVersions: ["2025-03-26"]
    maxBodyBytes: 40000
    maxBatchSize: 0
    unknownArguments: Ignore
    messages:
      unknownTool: Onbekend hulpmiddel.
  auth:
    apiKeys: {prefix: nal_}
  rateLimit: {requestsPerMinute: 120}
  upstreams:
    - name: backend
      url: http://ervazo-backend:8080
      headers:
        - name: Authorization
          prefix: "Bearer "
          secretKeyRef: {name: ervazo-backend, key: token}
      # Every tool has `fields`, so an error shows only what is selected here.
      errors:
        - {status: 404, text: Dossier niet gevonden.}
        - {status: 400, jq: "{error}"}
        - {status: 409, jq: "{error}"}
        - {status: 422, jq: "{error}"}
  tools:
    - name: list_dossiers
      description: The account's dossiers, without documents or citizen numbers.
      input: {type: object, properties: {}, additionalProperties: false}
      request: {path: /dossiers}
      response:
        fields: [id, reference, line, phase, status, name, death]
        wrap: dossiers
      rest: {path: /api/v1/dossiers}

    - name: get_dossier
      description: One dossier and its deceased, without private notes.
      input: &oneDossier
        type: object
        properties:
          dossierId: &dossierId {type: string, description: An id from list_dossiers.}
        required: [dossierId]
        additionalProperties: false
      request: {path: "/dossiers/{dossierId}"}
      response:
        fields: [id, reference, line, phase, status, firstName, lastName, birth, death, residence]
        wrap: dossier
      rest: {path: "/api/v1/dossiers/{dossierId}"}

    - name: list_parties
      description: The heirs, creditors and other parties of a dossier.
      input: *oneDossier
      request: {path: "/dossiers/{dossierId}/parties"}
      response:
        fields: [id, type, name, email, relation, portal]
        wrap: parties
      rest: {path: "/api/v1/dossiers/{dossierId}/parties"}

    - name: list_tasks
      description: The tasks of a dossier.
      input: *oneDossier
      request: {path: "/dossiers/{dossierId}/tasks"}
      response:
        fields: &taskFields [id, title, due, status]
        wrap: tasks
      rest: {path: "/api/v1/dossiers/{dossierId}/tasks"}

    - name: add_task
      description: Adds a task to a dossier that is not closed.
      input:
        type: object
        properties:
          dossierId: *dossierId
          title: {type: string, description: Cut to 200 characters.}
          due: {type: string, description: "YYYY-MM-DD. Missing or invalid: today."}
        required: [dossierId, title]
        additionalProperties: false
      request: {method: POST, path: "/dossiers/{dossierId}/tasks"}
      response:
        fields: *taskFields
        wrap: task
      rest: {method: POST, path: "/api/v1/dossiers/{dossierId}/tasks"}
      audit: {action: api.task, arguments: [dossierId]}

    - name: add_note
      description: Adds an internal note to a dossier that is not closed. Heirs do not see it.
      input:
        type: object
        properties:
          dossierId: *dossierId
          body: {type: string, description: "Trimmed, then cut to 4,000 characters."}
        required: [dossierId, body]
        additionalProperties: false
      request: {method: POST, path: "/dossiers/{dossierId}/notes"}
      response:
        fields: [id, body, visibility, author, createdAt]
        wrap: note
      rest: {method: POST, path: "/api/v1/dossiers/{dossierId}/notes"}
      audit: {action: api.note, arguments: [dossierId]}
