SELECT json_object('total', total(n), 'byStage', json_group_array(json_object('stage', stage, 'count', n, 'candidates', json(people))))
FROM (
  SELECT stage, count(*) AS n, json_group_array(json_object('id', id, 'name', name)) AS people
  FROM candidates WHERE tenant = :tenant GROUP BY stage)
