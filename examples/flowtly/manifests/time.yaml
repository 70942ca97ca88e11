apiVersion: postern.dev/v1alpha1
kind: MCPToolSet
metadata:
  name: flowtly-time
spec:
  gatewayRef: {name: flowtly}
  tools:
    - name: work_times_summary
      description: Hours by employee and by project. The default period is the last 7 days.
      resource: {group: logical, uri: /logical/work-times/summary}
      cache: {}
      input: &period
        type: object
        properties:
          date:
            type: object
            description: The period, with both days included.
            properties:
              after: &date {type: string, pattern: '^\d{4}-\d{2}-\d{2}$', description: YYYY-MM-DD}
              before: *date
            additionalProperties: false
      steps:
        - name: times
          request:
            path: /api/work-times
            parameters:
              - {name: "date[after]", jq: period(7).after}
              - {name: "date[before]", jq: period(7).before}
          paginate: &timePages
            items: {jq: "[members | {employee, project, seconds}]"}
            nextLink: {jq: nextPage}
        - &employees
          name: employees
          request: {path: /api/employees}
          paginate: &pages
            items: {jq: "[members]"}
            nextLink: {jq: nextPage}
        - &projects {name: projects, request: {path: /api/projects}, paginate: *pages}
      response:
        jq: |
          (.employees + .projects | byIRI) as $known
          | def hoursBy($member):
              group_by(.[$member])
              | map(.[0][$member] as $iri | {($member): $iri, name: $known[$iri // ""].name, hours: hours})
              | sort_by(-.hours);
          .times
          | {period: period(7), entries: length, hours: hours, byEmployee: hoursBy("employee"), byProject: hoursBy("project")}

    - name: utilisation_summary
      description: >-
        Each active employee's logged hours against their contract hours, Monday to Friday.
        The default period is the last 30 days.
      resource: {group: logical, uri: /logical/employee-work-times/summary}
      roles: &leadership [project_manager, admin, executive, director, vp, c-level]
      cache: {}
      input: *period
      steps:
        - name: times
          request:
            path: /api/work-times
            parameters:
              - {name: "date[after]", jq: period(30).after}
              - {name: "date[before]", jq: period(30).before}
          paginate: *timePages
        - *employees
      response:
        jq: |
          period(30) as $period
          | ([daysBetween($period.after; $period.before) + 1, 0] | max) as $days
          | ($period.after | weekday) as $first
          | (($days - $days % 7) / 7 * 5 + ([range($days % 7) | select(($first - 1 + .) % 7 < 5)] | length)) as $workingDays
          | (.times | groupedBy(.employee)) as $logged
          | {
              period: $period,
              workingDays: $workingDays,
              employees: [
                .employees[] | select(.status == "active")
                | ($logged[.["@id"]] // []) as $times
                | (.weeklyHours | if . then . * 3600 / 5 * $workingDays end) as $capacity
                | {
                    employee: .["@id"], name,
                    hours: ($times | hours),
                    capacityHours: ($capacity | if . then ratio(.; 3600) end),
                    utilisationPercent: percent($times | seconds; $capacity)
                  }
              ]
            }

    - name: projects_summary
      description: How many projects are active, and how those spread over billing types and clients.
      resource: {group: logical, uri: /logical/projects/summary}
      cache: {}
      steps: [*projects]
      response:
        jq: |
          .projects
          | {total: length}
            + (map(select(.active)) | {active: length, byBillingType: countBy("billingType"), byClient: countBy("client")})

    - name: project_rates_summary
      description: Each project's rate card, with its lowest, highest and average hourly billing rate.
      resource: {group: logical, uri: /logical/project-rates/summary}
      roles: *leadership
      cache: {}
      steps:
        - &rates {name: rates, request: {path: /api/project-rates}, paginate: *pages}
        - *projects
      response:
        jq: |
          (.rates | groupedBy(.project)) as $cards
          | {
              rates: (.rates | length),
              rateCards: [
                .projects[]
                | ($cards[.["@id"]] // []) as $card
                | [$card[].billingRate | values] as $billed
                | {
                    project: .["@id"], name, currency,
                    rates: ($card | length),
                    lowest: ($billed | min),
                    highest: ($billed | max),
                    average: ratio($billed | total(.); $billed | length)
                  }
              ]
            }

    - name: project_profitability
      description: >-
        Revenue against labour cost for each project, in its currency: logged hours times their
        rates. Hours without a rate count as neither. The default period is all time.
      resource: {group: logical, uri: /logical/project-profitability/summary}
      roles: *leadership
      cache: {}
      input: *period
      steps:
        - name: times
          request:
            path: /api/work-times
            parameters:
              - {name: "date[after]", jq: $args.date.after}
              - {name: "date[before]", jq: $args.date.before}
          paginate: *timePages
        - *rates
        - *projects
      response:
        jq: |
          (.rates | groupedBy(.project + .employee)) as $rates
          | (.times | groupedBy(.project)) as $logged
          | def worth(rate): ratio(total(decMul(.seconds; .rate | rate // 0)); 3600);
          {
            projects: [
              .projects[]
              | ($logged[.["@id"]] // [] | group_by(.employee)
                 | map({seconds: seconds, rate: $rates[.[0] | .project + .employee][0]})) as $work
              | {
                  project: .["@id"], name, currency,
                  hours: ($work | hours),
                  unratedHours: ($work | map(select(.rate == null)) | hours),
                  revenue: ($work | worth(.billingRate)),
                  cost: ($work | worth(.costRate))
                }
              | .margin = decSub(.revenue; .cost)
            ]
          }

    - name: log_work_time
      description: Logs time for the caller.
      resource: {group: logical, uri: /logical/work-times/log, write: true}
      input:
        type: object
        properties:
          date: *date
          seconds: {type: integer, minimum: 1, description: An hour is 3600.}
          project: {type: string, description: "The project's @id, such as /projects/1."}
          description: {type: string}
          employee: {type: string, description: "An employee's @id. Default: the caller."}
        required: [date, seconds]
      request: {method: POST, path: /api/work-times}
