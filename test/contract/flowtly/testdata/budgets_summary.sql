SELECT json_object('budgets', json_group_array(json_object(
  'budget', '/budgets/' || id, 'name', name, 'currency', currency, 'amount', amount / 100.0, 'spent', spent / 100.0,
  'remaining', (amount - spent) / 100.0, 'usedPercent', ratio(spent * 100, amount),
  'warnings', json((SELECT json_group_array(warning) FROM (
    SELECT 'over budget' AS warning WHERE spent > amount
    UNION SELECT 'nearly spent' WHERE spent > 0 AND spent * 10 BETWEEN amount * 8 AND amount * 10
    UNION SELECT 'spending in another currency is not counted' WHERE others > 0)))
))) FROM (
  SELECT b.*,
    coalesce(sum(t.amount) FILTER (WHERE t.currency = b.currency), 0) AS spent,
    count(t.id) FILTER (WHERE t.currency <> b.currency) AS others
  FROM budgets b LEFT JOIN transactions t ON t.budget = b.id WHERE b.tenant = :tenant GROUP BY b.id)
