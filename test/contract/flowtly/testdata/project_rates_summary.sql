SELECT json_object(
  'rates', (SELECT count(*) FROM project_rates WHERE tenant = :tenant),
  'rateCards', json_group_array(json(card))
) FROM (
  SELECT json_object(
    'project', '/projects/' || p.id, 'name', name, 'currency', currency, 'rates', count(r.id),
    'lowest', min(billingRate) / 100.0, 'highest', max(billingRate) / 100.0,
    'average', ratio(sum(billingRate), count(billingRate) * 100)) AS card
  FROM projects p LEFT JOIN project_rates r ON r.project = p.id WHERE p.tenant = :tenant GROUP BY p.id)
