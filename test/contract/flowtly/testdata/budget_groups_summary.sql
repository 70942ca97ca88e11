WITH used AS (
  SELECT b.*,
    (SELECT coalesce(sum(amount), 0) FROM transactions WHERE budget = b.id AND currency = b.currency) AS spent,
    (SELECT count(*) FROM transactions WHERE budget = b.id AND currency <> b.currency) AS others
  FROM budgets b WHERE tenant = :tenant)
SELECT json_object('groups', json_group_array(json_object(
  'group', '/budget-groups/' || g.id, 'name', g.name,
  'budgets', (SELECT count(*) FROM used WHERE budgetGroup IS g.id),
  'uncountedTransactions', (SELECT total(others) FROM used WHERE budgetGroup IS g.id),
  'currencies', json((SELECT json_group_array(json_object(
    'currency', currency, 'allocated', allocated / 100.0, 'spent', spent / 100.0, 'burnPercent', ratio(spent * 100, allocated)
  )) FROM (SELECT currency, sum(amount) AS allocated, sum(spent) AS spent FROM used WHERE budgetGroup IS g.id GROUP BY currency)))
))) FROM (SELECT id, name FROM budget_groups WHERE tenant = :tenant UNION SELECT NULL, NULL FROM used WHERE budgetGroup IS NULL) g
