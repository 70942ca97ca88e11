SELECT json_object('projects', json_group_array(json_object(
  'project', '/projects/' || id, 'name', name, 'currency', currency, 'hours', hours, 'unratedHours', unrated,
  'revenue', revenue, 'cost', cost, 'margin', round(revenue - cost, 2)
))) FROM (
  SELECT p.id, name, currency,
    ratio(sum(seconds), 3600) AS hours,
    ratio(sum(seconds) FILTER (WHERE r.id IS NULL), 3600) AS unrated,
    ratio(sum(seconds * billingRate), 3600 * 100) AS revenue,
    ratio(sum(seconds * costRate), 3600 * 100) AS cost
  FROM projects p
  LEFT JOIN work_times w ON w.project = p.id AND date BETWEEN coalesce(:after, date) AND coalesce(:before, date)
  LEFT JOIN project_rates r ON r.project = p.id AND r.employee = w.employee
  WHERE p.tenant = :tenant GROUP BY p.id)
