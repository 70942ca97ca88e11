apiVersion: postern.dev/v1alpha1
kind: MCPToolSet
metadata:
  name: flowtly-finance
spec:
  gatewayRef: {name: flowtly}
  tools:
    - name: transactions_summary
      description: Spending in each currency, by category and by month, exact to the cent. The default period is all time.
      resource: {group: logical, uri: /logical/transactions/summary}
      cache: {}
      input:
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
        - name: transactions
          request:
            path: /api/transactions
            parameters:
              - {name: "date[after]", jq: $args.date.after}
              - {name: "date[before]", jq: $args.date.before}
          paginate: &transactionPages
            items: {jq: "[members | {amount, currency, category, budget, month: .date[:7]}]"}
            nextLink: {jq: nextPage}
      response:
        jq: |
          def totalBy($member): group_by(.[$member]) | map({($member): .[0][$member], total: total(.amount)});
          {
            currencies: [
              .transactions | group_by(.currency)[]
              | {
                  currency: .[0].currency,
                  count: length,
                  total: total(.amount),
                  byCategory: totalBy("category"),
                  byMonth: totalBy("month")
                }
            ]
          }

    - name: budgets_summary
      description: How much of each budget is used, with a warning from 80% on.
      resource: {group: logical, uri: /logical/budgets/summary}
      roles: &leadership [project_manager, admin, executive, director, vp, c-level]
      cache: {}
      steps:
        - &budgets
          name: budgets
          request: {path: /api/budgets}
          paginate: &pages
            items: {jq: "[members]"}
            nextLink: {jq: nextPage}
        - &transactions {name: transactions, request: {path: /api/transactions}, paginate: *transactionPages}
      response:
        jq: |
          {
            budgets: [
              .budgets | withSpending($steps.transactions)[]
              | {
                  budget: .["@id"], name, currency, amount, spent,
                  remaining: decSub(.amount; .spent),
                  usedPercent: percent(.spent; .amount),
                  warnings: [
                    if .spent > .amount then "over budget"
                    elif .spent > 0 and .spent >= decMul(.amount; "0.8") then "nearly spent"
                    else empty end,
                    if .otherCurrency > 0 then "spending in another currency is not counted" else empty end
                  ]
                }
            ]
          }

    - name: budget_groups_summary
      description: What each budget group has allocated and spent, in each currency. The group null holds budgets without one.
      resource: {group: logical, uri: /logical/budget-groups/summary}
      roles: *leadership
      cache: {}
      steps:
        - {name: groups, request: {path: /api/budget-groups}, paginate: *pages}
        - *budgets
        - *transactions
      response:
        jq: |
          (.budgets | withSpending($steps.transactions) | groupedBy(.budgetGroup)) as $budgets
          | {
              groups: [
                (.groups[], ($budgets[""] | values | {}))
                | ($budgets[.["@id"] // ""] // []) as $own
                | {
                    group: .["@id"], name,
                    budgets: ($own | length),
                    uncountedTransactions: ($own | total(.otherCurrency)),
                    currencies: [
                      $own | group_by(.currency)[]
                      | {currency: .[0].currency, allocated: total(.amount), spent: total(.spent)}
                      | .burnPercent = percent(.spent; .allocated)
                    ]
                  }
              ]
            }
