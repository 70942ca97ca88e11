WITH asked AS (SELECT coalesce(:after, date('now')) AS day),
that_year AS (SELECT h.* FROM holiday_requests h, asked WHERE strftime('%Y', startDate) = strftime('%Y', day)),
staff AS (
  SELECT id, name,
    (SELECT total(days) FROM vacations WHERE employee = e.id AND year = strftime('%Y', day)) AS allowance,
    (SELECT total(days) FROM that_year WHERE employee = e.id AND status = 'approved') AS approved,
    (SELECT total(days) FROM that_year WHERE employee = e.id AND status = 'pending') AS pending,
    id IN (SELECT employee FROM holiday_requests WHERE status = 'approved' AND day BETWEEN startDate AND endDate) AS away
  FROM employees e, asked WHERE tenant = :tenant AND status = 'active')
SELECT json_object(
  'day', (SELECT day FROM asked), 'approvedDays', total(approved), 'pendingDays', total(pending),
  'away', total(away), 'available', total(NOT away),
  'employees', json_group_array(json_object(
    'employee', '/employees/' || id, 'name', name, 'allowance', allowance, 'approved', approved, 'pending', pending,
    'remaining', allowance - approved, 'away', json(iif(away, 'true', 'false'))))
) FROM staff
