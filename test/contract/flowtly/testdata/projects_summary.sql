WITH running AS (SELECT * FROM projects WHERE tenant = :tenant AND active)
SELECT json_object(
  'total', (SELECT count(*) FROM projects WHERE tenant = :tenant),
  'active', (SELECT count(*) FROM running),
  'byBillingType', json((SELECT json_group_array(json_object('billingType', billingType, 'count', n)) FROM (
    SELECT billingType, count(*) AS n FROM running GROUP BY billingType))),
  'byClient', json((SELECT json_group_array(json_object('client', client, 'count', n)) FROM (
    SELECT client, count(*) AS n FROM running GROUP BY client))))
