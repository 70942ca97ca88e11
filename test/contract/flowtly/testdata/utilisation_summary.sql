WITH RECURSIVE period AS (SELECT coalesce(:after, date('now', '-30 days')) AS first, coalesce(:before, date('now')) AS last),
calendar(day) AS (SELECT first FROM period UNION ALL SELECT date(day, '+1 day') FROM calendar, period WHERE day < last),
working AS (SELECT count(*) AS days FROM calendar WHERE strftime('%w', day) NOT IN ('0', '6')),
staff AS (
  SELECT e.*, (SELECT sum(seconds) FROM work_times WHERE employee = e.id AND date BETWEEN first AND last) AS seconds
  FROM employees e, period WHERE tenant = :tenant AND status = 'active')
SELECT json_object(
  'period', json_object('after', first, 'before', last),
  'workingDays', days,
  'employees', json((SELECT json_group_array(json_object(
    'employee', '/employees/' || id, 'name', name, 'hours', ratio(seconds, 3600),
    'capacityHours', weeklyHours * days / 5.0,
    'utilisationPercent', ratio(seconds * 100 * 5, weeklyHours * days * 3600))) FROM staff))
) FROM period, working
