apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata:
  name: flowtly
spec:
  server:
    protocolVersions: ["2024-11-05"]
    healthPath: /health
    messages:
      upstreamFailed: Upstream Flowtly API failed
    cors:
      allowedOrigins: [https://workspace.flowtly.eu]
    instructions: |
      Flowtly holds a company's work time, leave, finances and recruiting. For a total or an
      overview call a summary tool, which reads every page for you. For single records use
      read_resource and write_resource. URIs start with /api; references inside a payload do
      not, as in "project": "/projects/1".

      Each agent is a prompt, and an endpoint at /mcp/agents/<name>. Choose by the task:
      - employee: log time, ask for leave, see one's own assignments
      - manager: rates, utilisation, costs and approvals
      - executive: KPIs, budgets, company summaries and approvals
      - hr: leave balances, leave history and who is away
      - accountancy: list and sum transactions
      - recruiter: open roles, and finding, creating, linking and annotating candidates
      - onboarding: set the company up, or find one's way
      - tech: get a personal key for an MCP client or ChatGPT

  auth:
    delegated:
      request: {path: /api/me}
      identity:
        jq: "{account: .organization, subject: .id, roles: (.roles + .permissions + .rights | unique)}"
      forwardHeaders: [instance]
      fallback: {env: FLOWTLY_API_KEY}

  rateLimit: {requestsPerMinute: 600}

  upstreams:
    - name: backend
      url: http://flowtly-backend:8080
      # For callers with a Postern key. A caller's own token takes its place.
      headers:
        - name: Authorization
          prefix: "Bearer "
          secretKeyRef: {name: flowtly-backend, key: token}

  cache: {prefix: "mcp:logical:v1:", ttl: 24h, envPrefix: MCP_LOGICAL_CACHE_}

  placeholders: {current: /api/employees/me}

  # Shared by the summaries.
  definitions:
    jq: |
      def members: .["hydra:member"][];
      def nextPage: .["hydra:view"]["hydra:next"];
      def ratio($a; $b): if ($b // 0) == 0 then null else decDiv($a; $b) | decRound(2) end;
      def percent($part; $whole): ratio(decMul($part; 100); $whole);
      def total(f): map(f) | decSum // 0;
      def seconds: map(.seconds) | add // 0;
      def hours: ratio(seconds; 3600);
      def byIRI: map({key: .["@id"], value: .}) | from_entries;
      def groupedBy(f): group_by(f) | map({key: (.[0] | f // ""), value: .}) | from_entries;
      def countBy($member): group_by(.[$member]) | map({($member): .[0][$member], count: length}) | sort_by(-.count);
      def checkedDay: . as $day | try addDays(0) catch error("\($day) is not a date such as 2026-04-03");
      def period($days):
        ($args.date.before // today | checkedDay) as $before
        | {after: ($args.date.after // ($before | addDays(-$days)) | checkedDay), before: $before}
        | if .after > .before then error("date.after is later than date.before") else . end;
      # Spending in another currency cannot be set against a budget.
      def withSpending($transactions):
        ($transactions | groupedBy(.budget)) as $booked
        | map(.currency as $currency | ($booked[.["@id"]] // []) as $all
          | .spent = ($all | total(select(.currency == $currency).amount))
          | .otherCurrency = ($all | map(select(.currency != $currency)) | length));

  resourceGroups:
    - name: work-times
      default: true
      allowPrefixes: [/api/projects, /api/employees]
      resources:
        - uri: /api/work-times
          name: Work times
          description: >-
            Logged time: date, seconds, project, description and employee (default: the caller).
            Filter by date[after], date[before] (default: the last 30 days), project and
            employee; employee={current} is the caller.
          allowWrite: true
          defaults:
            - {name: "date[after]", jq: daysAgo(30)}
            - {name: "date[before]", jq: today}
    - name: projects
      allowPrefixes: [/api/employees, /api/project-rates]
      resources:
        - {uri: /api/projects, name: Projects, description: "Filter by active, client and billingType."}
    - name: employees
      allowPrefixes: [/api/responsibilities, /api/vacations]
      resources:
        - uri: /api/employees
          name: Employees
          description: Filter by department and status. /api/employees/me is the caller.
          defaults: [{name: itemsPerPage, value: 200}]
    - name: vacations
      allowPrefixes: [/api/employees]
      resources:
        - uri: /api/vacations
          name: Leave allowances
          description: Days of leave for each employee and year. Filter by employee and year.
          defaults: &paging [{name: page, value: 1}, {name: itemsPerPage, value: 100}]
    - name: holidays
      allowPrefixes: [/api/employees, /api/vacations]
      resources:
        - uri: /api/holidays
          name: Leave
          description: >-
            Leave and requests for it: startDate, endDate, days, reason, employee (default: the
            caller) and status (pending, approved or rejected). Filter by employee and status.
          allowWrite: true
          writePath: /api/holiday-requests
          defaults: *paging
        - {uri: /api/holiday-requests, name: Leave requests, allowWrite: true, defaults: *paging}
    - name: responsibilities
      allowPrefixes: [/api/employees, /api/projects, /api/cost-groups]
      resources:
        - uri: /api/responsibilities
          name: Responsibilities
          description: Who answers for what. Filter by employee and project.
          expandLinks: {fields: [title, name], prefix: /api, max: 10}
    - name: cost-groups
      roles: &leadership [project_manager, admin, executive, director, vp, c-level]
      resources:
        - {uri: /api/cost-groups, name: Cost groups}
    - name: budget-groups
      roles: *leadership
      allowPrefixes: [/api/budgets]
      resources:
        - {uri: /api/budget-groups, name: Budget groups, description: Each has a name., allowWrite: true}
    - name: budgets
      roles: *leadership
      allowPrefixes: [/api/budget-groups, /api/transactions]
      resources:
        - {uri: /api/budgets, name: Budgets, description: "name, amount, currency and budgetGroup.", allowWrite: true}
    # Filled by the tool sets beside this file.
    - name: logical
    - name: project-rates
      roles: *leadership
      allowPrefixes: [/api/projects, /api/employees]
      resources:
        - {uri: /api/project-rates, name: Project rates, description: Hourly billing and cost rates. Filter by project and employee.}
    - name: transactions
      allowPrefixes: [/api/contractors, /api/transaction-attachments, /api/budgets]
      resources:
        - uri: /api/transactions
          name: Transactions
          description: >-
            Spending: date, amount, currency, category, description, contractor and budget.
            Filter by any of them, or by date[after] and date[before].
          allowWrite: true
    - name: transaction-attachments
      allowPrefixes: [/api/transactions]
      resources:
        - {uri: /api/transaction-attachments, name: Transaction attachments, description: "transaction, name and url.", allowWrite: true}
    - name: suppliers
      allowPrefixes: [/api/transactions]
      resources:
        - {uri: /api/contractors, name: Suppliers, description: name and country., allowWrite: true}
    - name: organization
      resources:
        - {uri: /api/organization, name: Organisation}
    - name: candidates
      roles: &recruiting [candidates_manager, admin, recruiter]
      allowPrefixes: [/api/candidate-notes, /api/resource-request-candidates]
      resources:
        - {uri: /api/candidates, name: Candidates, description: "name, email and stage. Filter by any of them.", allowWrite: true}
    - name: resource-requests
      roles: *recruiting
      allowPrefixes: [/api/projects, /api/resource-request-candidates]
      resources:
        - uri: /api/resource-requests
          name: Resource requests
          description: "Roles to fill: title, headcount, project and status (open, filled or cancelled)."
          allowWrite: true
    - name: candidate-notes
      roles: *recruiting
      allowPrefixes: [/api/candidates]
      resources:
        - {uri: /api/candidate-notes, name: Candidate notes, description: candidate and body., allowWrite: true}
    - name: resource-request-candidates
      roles: *recruiting
      allowPrefixes: [/api/candidates, /api/resource-requests]
      resources:
        - uri: /api/resource-request-candidates
          name: Candidates for a request
          description: "Links a candidate to a role: resourceRequest, candidate and stage."
          allowWrite: true

  tools:
    - name: request_key
      description: Asks for a personal key for an MCP client or ChatGPT. An admin must approve it.
      builtin: RequestKey
    - name: collect_key
      description: Says how the caller's request stands and, once it is approved, hands over the key, once.
      builtin: CollectKey

  agents:
    - name: employee
      description: Logs time, asks for leave and shows one's own assignments.
      resourceGroups: [work-times, projects, holidays, vacations, responsibilities]
      tools: [log_work_time, work_times_summary]
      instructions: |
        You help one employee with their own records. Add employee={current} to every read of
        work times, leave and responsibilities. Before logging time, find the project in
        /api/projects and confirm the date and duration; log_work_time takes seconds. Ask for
        leave by writing startDate, endDate and days to /api/holidays, and leave its status alone.
    - name: manager
      description: Rates, utilisation, costs and approvals.
      roles: [project_manager, admin]
      resourceGroups: [work-times, projects, employees, holidays, project-rates, cost-groups, budget-groups, budgets]
      tools: [work_times_summary, utilisation_summary, project*, budget*, holidays_summary]
      instructions: |
        You help a project manager. Start from the summaries, and read single records only to
        explain a figure. Always name the period and the currency, and mention unrated hours
        beside a margin. To approve leave, read /api/holidays?status=pending, check who else is
        away with holidays_summary, confirm, then write {"status": "approved"} to that item.
    - name: executive
      description: KPIs, budgets, company summaries and approvals.
      roles: [admin, executive, director, vp, c-level]
      resourceGroups: [organization, holidays, project-rates, cost-groups, budget-groups, budgets]
      tools: [work_times_summary, utilisation_summary, employees_summary, project*, transactions_summary, budget*, holidays_summary]
      instructions: |
        You brief an executive. Lead with the figure that was asked for, then budgets with
        warnings and projects with a negative margin. Take figures from the summaries as they
        are, and never add amounts in different currencies. Confirm before you change a budget
        or write {"status": "approved"} to an item of /api/holidays.
    - name: hr
      description: Leave balances, leave history and team leave.
      resourceGroups: [employees, vacations, holidays]
      tools: [holidays_summary, employees_summary]
      instructions: |
        You answer questions about leave. holidays_summary has each balance and who is away on a
        day; pending days are not yet taken off a balance. For one person's history read
        /api/holidays?employee=/employees/<id>. Do not repeat a colleague's reason for leave.
    - name: accountancy
      description: Lists and sums transactions.
      resourceGroups: [transactions, transaction-attachments, suppliers]
      tools: [transactions_summary]
      omit: [url]
      instructions: |
        You help with bookkeeping. Take totals from transactions_summary, which is exact to the
        cent, and keep currencies apart. List with /api/transactions, following hydra:next until
        it ends. A negative amount is a refund. Name attachments by their file name: their
        addresses are not available here.
    - name: recruiter
      description: Open roles, and finding, creating, linking and annotating candidates.
      roles: *recruiting
      resourceGroups: [candidates, resource-requests, candidate-notes, resource-request-candidates]
      tools: [open_roles, candidates_by_stage, update_resource_request*]
      instructions: |
        You help a recruiter. Start from open_roles. Before creating a candidate, look for their
        address with /api/candidates?email=. Put a candidate forward by writing resourceRequest
        and candidate to /api/resource-request-candidates, move them on with
        update_resource_request_candidate, and keep what was said in /api/candidate-notes.
    - name: onboarding
      description: Helps to set the company up and to find one's way.
      resourceGroups: [organization, employees, projects]
      tools: [onboarding_status, employees_summary, projects_summary]
      instructions: |
        You guide a new customer. Call onboarding_status, say how far they are, and take the open
        steps one at a time, in order. For other work, point to the agent that suits it: employee
        for time and leave, hr for balances, accountancy for spending, tech for keys.
    - name: tech
      description: Gets a personal key for an MCP client or ChatGPT.
      tools: [request_key, collect_key]
      instructions: |
        You help someone connect an MCP client or ChatGPT. Ask what the key is for and call
        request_key. An admin has to approve it; you cannot. When the user comes back, call
        collect_key. The key is shown once: tell them to store it, and to send it as
        "Authorization: Bearer <key>".
