apiVersion: postern.dev/v1alpha1
kind: MCPToolSet
metadata:
  name: flowtly-people
spec:
  gatewayRef: {name: flowtly}
  tools:
    - name: employees_summary
      description: Headcount, by department and by status.
      resource: {group: logical, uri: /logical/employees/summary}
      cache: {}
      steps:
        - &employees
          name: employees
          request: {path: /api/employees}
          paginate: &pages
            items: {jq: "[members]"}
            nextLink: {jq: nextPage}
      response:
        jq: |
          .employees | {headcount: length, byDepartment: countBy("department"), byStatus: countBy("status")}

    - name: holidays_summary
      description: >-
        Who is away on a day, and each active employee's leave in that day's year. Leave counts
        in the year in which it starts.
      resource: {group: logical, uri: /logical/holidays}
      cache: {}
      input:
        type: object
        properties:
          day: {type: string, pattern: '^\d{4}-\d{2}-\d{2}$', description: "YYYY-MM-DD. Default: today."}
      steps:
        - {name: leave, request: {path: /api/holidays}, paginate: *pages}
        - &allowances {name: allowances, request: {path: /api/vacations}, paginate: *pages}
        - *employees
      response:
        jq: |
          ($args.day // today) as $day
          | $day[:4] as $year
          | (.leave | groupedBy(.employee)) as $leave
          | (.allowances | map(select(.year == ($year | tonumber))) | groupedBy(.employee)) as $allowances
          | def days($status): total(select(.status == $status and .startDate[:4] == $year).days);
          [
            .employees[] | select(.status == "active")
            | ($leave[.["@id"]] // []) as $own
            | {
                employee: .["@id"], name,
                allowance: ($allowances[.["@id"]] // [] | total(.days)),
                approved: ($own | days("approved")),
                pending: ($own | days("pending")),
                away: any($own[]; .status == "approved" and .startDate <= $day and $day <= .endDate)
              }
            | .remaining = decSub(.allowance; .approved)
          ]
          | {
              day: $day,
              approvedDays: total(.approved),
              pendingDays: total(.pending),
              away: (map(select(.away)) | length),
              available: (map(select(.away | not)) | length),
              employees: .
            }

    - name: onboarding_status
      description: How far the company's set-up has come, and which steps are open.
      resource: {group: logical, uri: /logical/company-onboarding/status}
      cache: {}
      steps:
        - {name: organization, request: {path: /api/organization}}
        - *employees
        - {name: projects, request: {path: /api/projects}, paginate: *pages}
        - *allowances
        - name: times
          request:
            path: /api/work-times
            parameters: [{name: itemsPerPage, value: 1}]
      response:
        jq: |
          def count(f): [f] | length;
          def atLeastOne($count): if $count > 0 then 0 else 1 end;
          (.employees | map(select(.status == "active"))) as $staff
          | (.allowances | map(select(.year == (today[:4] | tonumber))) | groupedBy(.employee)) as $allowed
          | [
              {step: "Complete the company's details", missing: count(.organization | members | (.country, .taxId) | nulls)},
              {step: "Add employees", missing: atLeastOne($staff | length)},
              {step: "Give every employee a department", missing: count($staff[].department | nulls)},
              {step: "Set this year's leave allowances", missing: count($allowed[$staff[]["@id"]] | nulls)},
              {step: "Create a project", missing: atLeastOne(.projects | length)},
              {step: "Give every active project a billing type", missing: count(.projects[] | select(.active).billingType | nulls)},
              {step: "Log time", missing: atLeastOne(.times["hydra:totalItems"])}
            ]
          | {
              progressPercent: percent(count(.[] | select(.missing == 0)); length),
              done: map(select(.missing == 0).step),
              open: map(select(.missing > 0))
            }
