-- Invented data for two organisations, with dates that end today. Each
-- collection holds the same number of rows for both; globex's ids start at 1001.
-- `settings` says how many work times acme has.

INSERT INTO members (login, instance, roles, permissions, rights) VALUES
  ('ada', 'acme', '["admin"]', '[]', '[]'),
  ('ben', 'acme', '[]', '[]', '[]'),
  ('cleo', 'acme', '["project_manager"]', '[]', '[]'),
  ('dev', 'acme', '[]', '["candidates_manager"]', '[]'),
  ('eli', 'acme', '[]', '[]', '["director"]'),
  ('ada', 'globex', '[]', '[]', '[]'),
  ('gus', 'globex', '["admin"]', '[]', '[]');

CREATE TEMP TABLE numbers AS
  WITH RECURSIVE counter(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM counter, settings WHERE i < max(workTimes, 200))
  SELECT i FROM counter;

CREATE TEMP TABLE series AS
  SELECT column1 AS tenant, column2 AS base, column2 + i AS id, i
  FROM (VALUES ('acme', 0), ('globex', 1000)), numbers WHERE i <= 200;

CREATE TEMP TABLE names AS
  SELECT '["Ada","Ben","Cleo","Dev","Eli","Fay","Gus","Hana","Ivo"]' AS given,
         '["Nowak","Okafor","Silva","Tanaka","Weber","Żak","Berg","Costa","Diaz","Eze"]' AS family;

INSERT INTO organization VALUES (1, 'acme', 'Acme', 'PL', NULL), (1001, 'globex', 'Globex', 'DE', 'DE000000000');

INSERT INTO employees
  SELECT id, tenant, iif(i <= 9, lower(given ->> (i - 1)), NULL),
    (given ->> ((i - 1) % 9)) || ' ' || (family ->> ((i + base / 200) % 10)),
    '["Engineer","Designer","Analyst","Consultant"]' ->> (i % 4),
    '["Delivery","Finance","Sales","Delivery","People",null]' ->> (i % 6),
    iif(i % 13 = 0, 'left', iif(i % 11 = 0, 'on_leave', 'active')),
    iif(i % 17 = 0, NULL, iif(i % 5 = 0, 32, 40))
  FROM series, names WHERE i <= 45;

INSERT INTO projects
  SELECT id, tenant, format('%s project %d', tenant, i),
    '["Initech","Umbrella","Hooli",null,"Initech"]' ->> (i % 5),
    '["fixed_price","time_and_materials","internal","time_and_materials","retainer","fixed_price",null]' ->> (i % 7),
    i % 9 <> 0, iif(i % 3 = 0, 'PLN', 'EUR')
  FROM series WHERE i <= 36;

-- Employees 41 to 45 and projects 33 to 36 have no time.
INSERT INTO work_times (tenant, date, seconds, employee, project, description)
  SELECT column1, date('now', format('-%d days', i * 7 % 45)), 360 + (i * 977 + column2) % 28000,
    column2 + 1 + i % 40, iif(i % 19 = 0, NULL, column2 + 1 + i % 32), iif(i % 4 = 0, NULL, 'Task ' || i)
  FROM (VALUES ('acme', 0), ('globex', 1000)), numbers, settings WHERE i <= iif(column1 = 'acme', workTimes, 200);

INSERT INTO vacations
  SELECT id, tenant, base + 1 + (i - 1) % 42, strftime('%Y') - (i - 1) / 42, 20 + i % 7 FROM series WHERE i <= 84;

INSERT INTO holiday_requests
  SELECT id, tenant, base + 1 + i * 3 % 38, date('now', format('%d days', i % 31 - 20)),
    date('now', format('%d days', i % 31 - 20 + i % 5)), 1 + i % 5,
    '["approved","approved","pending","rejected"]' ->> (i % 4), iif(i % 3 = 0, 'Family visit', NULL)
  FROM series WHERE i <= 100;

INSERT INTO cost_groups SELECT id, tenant, 'Cost group ' || i FROM series WHERE i <= 4;

INSERT INTO responsibilities
  SELECT id, tenant, 'Responsibility ' || i, base + i, iif(i % 6 = 0, NULL, id), iif(i % 2 = 1, base + 1 + i % 4, NULL)
  FROM series WHERE i <= 34;

-- Groups 13 to 33 have no budgets.
INSERT INTO budget_groups SELECT id, tenant, 'Budget group ' || i FROM series WHERE i <= 33;

INSERT INTO budgets
  SELECT id, tenant, 'Budget ' || i, iif(i % 14 = 0, NULL, base + 1 + i % 12),
    iif(i % 19 = 0, 0, 150010 + i * 7919 % 200000), iif(i % 5 = 0, 'PLN', 'EUR')
  FROM series WHERE i <= 40;

INSERT INTO project_rates
  SELECT id, tenant, base + 1 + i % 32, base + 1 + i % 40, iif(i % 7 = 0 OR i % 32 = 4, NULL, 6010 + i * 137), 3020 + i * 59
  FROM series WHERE i <= 120;

INSERT INTO contractors SELECT id, tenant, 'Supplier ' || i, '["PL","DE",null]' ->> (i % 3) FROM series WHERE i <= 32;

-- The first two are 0.1 and 0.2, alone in their category. Some are refunds, and
-- some are in another currency than their budget.
INSERT INTO transactions (id, tenant, date, amount, currency, category, description, contractor, budget)
  SELECT id, tenant, date('now', format('-%d days', i * 3 % 130)),
    iif(i <= 2, i * 10, iif(i % 23 = 0, -1, 1) * (1 + (i * 12347 + base) % 99999)),
    iif((1 + i % 35) % 5 = 0 OR i % 61 = 0, 'PLN', 'EUR'),
    iif(i <= 2, 'bank fees', '["travel","software","office",null,"hardware","training"]' ->> (i % 6)),
    'Invoice ' || i, iif(i % 8 = 0, NULL, base + 1 + i % 32), iif(i % 9 = 0, NULL, base + 1 + i % 35)
  FROM series;

INSERT INTO transaction_attachments
  SELECT id, tenant, base + 1 + i / 2, format('invoice-%d.pdf', i), format('https://files.example.com/%d.pdf', id),
    json_object('pages', json_array(json_object('width', 200, 'url', format('https://files.example.com/%d-1.png', id))))
  FROM series WHERE i <= 40;

INSERT INTO candidates
  SELECT id, tenant, (given ->> (i % 9)) || ' ' || (family ->> (i * 3 % 10)), format('candidate%d@example.com', id),
    '["applied","screening","interview","offer","hired","rejected",null]' ->> (i % 7)
  FROM series, names WHERE i <= 80;

INSERT INTO candidate_notes SELECT id, tenant, id, 'Notes of interview ' || i FROM series WHERE i <= 35;

-- Requests 32 to 40 have no candidates.
INSERT INTO resource_requests
  SELECT id, tenant, 'Open role ' || i, '["filled","open","open","cancelled","open"]' ->> (i % 5), 1 + i % 2,
    iif(i % 4 = 0, NULL, base + 1 + i % 36)
  FROM series WHERE i <= 40;

INSERT INTO resource_request_candidates
  SELECT id, tenant, base + 1 + i % 31, base + 1 + i % 80, '["applied","interview","hired","offer","applied","rejected"]' ->> (i % 6)
  FROM series WHERE i <= 90;
