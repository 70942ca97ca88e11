apiVersion: postern.dev/v1alpha1
kind: MCPToolSet
metadata:
  name: flowtly-recruiting
spec:
  gatewayRef: {name: flowtly}
  tools:
    - name: open_roles
      description: Open resource requests that still lack people, each with its candidates by stage.
      resource: {group: logical, uri: /logical/recruiting/open-roles}
      roles: &recruiting [candidates_manager, admin, recruiter]
      cache: {}
      steps:
        - name: requests
          request:
            path: /api/resource-requests
            parameters: [{name: status, value: open}]
          paginate: &pages
            items: {jq: "[members]"}
            nextLink: {jq: nextPage}
        - {name: links, request: {path: /api/resource-request-candidates}, paginate: *pages}
      response:
        jq: |
          (.links | groupedBy(.resourceRequest)) as $links
          | [
              .requests[]
              | ($links[.["@id"]] // []) as $pipeline
              | {
                  id, title, project,
                  vacancies: (.headcount - ($pipeline | map(select(.stage == "hired")) | length)),
                  pipeline: ($pipeline | countBy("stage"))
                }
              | select(.vacancies > 0)
            ]
          | {vacancies: total(.vacancies), roles: .}

    - name: candidates_by_stage
      description: All candidates, by stage.
      resource: {group: logical, uri: /logical/recruiting/candidates}
      roles: *recruiting
      cache: {}
      steps:
        - {name: candidates, request: {path: /api/candidates}, paginate: *pages}
      response:
        jq: |
          .candidates
          | {total: length, byStage: [group_by(.stage)[] | {stage: .[0].stage, count: length, candidates: map({id, name})}]}

    - name: update_resource_request
      description: Changes a resource request. What is not given stays as it is.
      resource: {group: logical, uri: /logical/recruiting/resource-requests/update, write: true}
      roles: *recruiting
      input:
        type: object
        properties:
          id: {type: integer}
          title: {type: string}
          status: {type: string, enum: [open, filled, cancelled]}
          headcount: {type: integer, minimum: 1}
          project: {type: [string, "null"], description: "The project's @id, or null for none."}
        required: [id]
      request:
        method: PATCH
        path: "/api/resource-requests/{id}"
        body: {contentType: application/merge-patch+json}

    - name: update_resource_request_candidate
      description: Moves a candidate to another stage of one resource request.
      resource: {group: logical, uri: /logical/recruiting/resource-request-candidates/update, write: true}
      roles: *recruiting
      input:
        type: object
        properties:
          id: {type: integer, description: "The link's id, from /api/resource-request-candidates."}
          stage: {type: string, description: "Such as applied, interview, offer, hired or rejected."}
          resourceRequest: {type: string, description: The request's @id.}
          candidate: {type: string, description: The candidate's @id.}
        required: [id]
      request:
        method: PATCH
        path: "/api/resource-request-candidates/{id}"
        body: {contentType: application/merge-patch+json}
