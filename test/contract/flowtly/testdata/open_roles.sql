SELECT json_object('vacancies', total(vacancies), 'roles', json_group_array(json_object(
  'id', id, 'title', title, 'project', '/projects/' || project, 'vacancies', vacancies,
  'pipeline', json((SELECT json_group_array(json_object('stage', stage, 'count', n)) FROM (
    SELECT stage, count(*) AS n FROM resource_request_candidates WHERE resourceRequest = r.id GROUP BY stage)))
))) FROM (
  SELECT *, headcount - (SELECT count(*) FROM resource_request_candidates WHERE resourceRequest = q.id AND stage = 'hired') AS vacancies
  FROM resource_requests q WHERE tenant = :tenant AND status = 'open') r
WHERE vacancies > 0
