WITH staff AS (SELECT * FROM employees WHERE tenant = :tenant AND status = 'active'),
steps(step, missing) AS (
  SELECT 'Complete the company''s details', total((country IS NULL) + (taxId IS NULL)) FROM organization WHERE tenant = :tenant
  UNION ALL SELECT 'Add employees', count(*) = 0 FROM staff
  UNION ALL SELECT 'Give every employee a department', count(*) FROM staff WHERE department IS NULL
  UNION ALL SELECT 'Set this year''s leave allowances', count(*) FROM staff
    WHERE id NOT IN (SELECT employee FROM vacations WHERE year = strftime('%Y'))
  UNION ALL SELECT 'Create a project', count(*) = 0 FROM projects WHERE tenant = :tenant
  UNION ALL SELECT 'Give every active project a billing type', count(*) FROM projects
    WHERE tenant = :tenant AND active AND billingType IS NULL
  UNION ALL SELECT 'Log time', count(*) = 0 FROM work_times WHERE tenant = :tenant)
SELECT json_object(
  'progressPercent', ratio(100 * sum(missing = 0), count(*)),
  'done', json_group_array(step) FILTER (WHERE missing = 0),
  'open', json_group_array(json_object('step', step, 'missing', missing)) FILTER (WHERE missing > 0)
) FROM steps
