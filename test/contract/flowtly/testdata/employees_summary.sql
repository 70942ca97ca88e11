WITH staff AS (SELECT * FROM employees WHERE tenant = :tenant)
SELECT json_object(
  'headcount', (SELECT count(*) FROM staff),
  'byDepartment', json((SELECT json_group_array(json_object('department', department, 'count', n)) FROM (
    SELECT department, count(*) AS n FROM staff GROUP BY department))),
  'byStatus', json((SELECT json_group_array(json_object('status', status, 'count', n)) FROM (
    SELECT status, count(*) AS n FROM staff GROUP BY status))))
