WITH spending AS (
  SELECT * FROM transactions WHERE tenant = :tenant AND date BETWEEN coalesce(:after, date) AND coalesce(:before, date))
SELECT json_object('currencies', json_group_array(json_object(
  'currency', currency, 'count', n, 'total', cents / 100.0,
  'byCategory', json((SELECT json_group_array(json_object('category', category, 'total', cents / 100.0)) FROM (
    SELECT category, sum(amount) AS cents FROM spending WHERE currency = c.currency GROUP BY category))),
  'byMonth', json((SELECT json_group_array(json_object('month', month, 'total', cents / 100.0)) FROM (
    SELECT strftime('%Y-%m', date) AS month, sum(amount) AS cents FROM spending WHERE currency = c.currency GROUP BY month)))
))) FROM (SELECT currency, count(*) AS n, sum(amount) AS cents FROM spending GROUP BY currency) c
