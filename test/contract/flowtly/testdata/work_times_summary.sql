WITH period AS (SELECT coalesce(:after, date('now', '-7 days')) AS first, coalesce(:before, date('now')) AS last),
times AS (SELECT w.* FROM work_times w, period WHERE tenant = :tenant AND date BETWEEN first AND last)
SELECT json_object(
  'period', json_object('after', first, 'before', last),
  'entries', (SELECT count(*) FROM times),
  'hours', (SELECT ratio(sum(seconds), 3600) FROM times),
  'byEmployee', json((SELECT json_group_array(json_object('employee', '/employees/' || employee, 'name', name, 'hours', hours)) FROM (
    SELECT employee, name, ratio(sum(seconds), 3600) AS hours FROM times JOIN employees e ON e.id = employee GROUP BY employee))),
  'byProject', json((SELECT json_group_array(json_object('project', '/projects/' || project, 'name', name, 'hours', hours)) FROM (
    SELECT project, name, ratio(sum(seconds), 3600) AS hours FROM times LEFT JOIN projects p ON p.id = project GROUP BY project)))
) FROM period
