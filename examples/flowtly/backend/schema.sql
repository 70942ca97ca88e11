-- Each table with a `tenant` column is a collection of the API: work_times is
-- /api/work-times, and its other columns are the members. Declared types say
-- how they are written: CENTS as a decimal number, BOOLEAN and JSON as such, a
-- foreign key as an IRI, and a LINK as an object that holds only the IRI.

CREATE TABLE members (
  login       TEXT NOT NULL,
  instance    TEXT NOT NULL,
  roles       TEXT NOT NULL DEFAULT '[]',
  permissions TEXT NOT NULL DEFAULT '[]',
  rights      TEXT NOT NULL DEFAULT '[]',
  PRIMARY KEY (login, instance)
);

CREATE TABLE tokens (sha256 BLOB PRIMARY KEY, login TEXT NOT NULL);

CREATE TABLE organization (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  name TEXT NOT NULL, country TEXT, taxId TEXT
);

CREATE TABLE employees (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  login TEXT, name TEXT NOT NULL, title TEXT, department TEXT, status TEXT NOT NULL, weeklyHours INTEGER
);

CREATE TABLE projects (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  name TEXT NOT NULL, client TEXT, billingType TEXT, active BOOLEAN NOT NULL, currency TEXT NOT NULL
);

CREATE TABLE work_times (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  date DATE NOT NULL CHECK (date IS date(date)),
  seconds INTEGER NOT NULL CHECK (seconds BETWEEN 1 AND 86400),
  employee INTEGER NOT NULL REFERENCES employees,
  project INTEGER REFERENCES projects,
  description TEXT
);

CREATE TABLE vacations (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  employee INTEGER NOT NULL REFERENCES employees, year INTEGER NOT NULL, days INTEGER NOT NULL
);

CREATE TABLE holiday_requests (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  employee INTEGER NOT NULL REFERENCES employees,
  startDate DATE NOT NULL CHECK (startDate IS date(startDate)),
  endDate DATE NOT NULL CHECK (endDate IS date(endDate) AND endDate >= startDate),
  days INTEGER NOT NULL CHECK (days > 0),
  status TEXT NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved', 'rejected')),
  reason TEXT
);

CREATE TABLE cost_groups (id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, name TEXT NOT NULL);

CREATE TABLE responsibilities (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  title TEXT NOT NULL,
  employee LINK NOT NULL REFERENCES employees,
  project LINK REFERENCES projects,
  costGroup LINK REFERENCES cost_groups
);

CREATE TABLE budget_groups (id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, name TEXT NOT NULL);

CREATE TABLE budgets (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  name TEXT NOT NULL, budgetGroup INTEGER REFERENCES budget_groups, amount CENTS NOT NULL, currency TEXT NOT NULL
);

-- Rates are per hour, in the project's currency.
CREATE TABLE project_rates (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  project INTEGER NOT NULL REFERENCES projects,
  employee INTEGER NOT NULL REFERENCES employees,
  billingRate CENTS, costRate CENTS NOT NULL,
  UNIQUE (project, employee)
);

CREATE TABLE contractors (id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, name TEXT NOT NULL, country TEXT);

CREATE TABLE transactions (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  date DATE NOT NULL CHECK (date IS date(date)),
  amount CENTS NOT NULL, currency TEXT NOT NULL, category TEXT, description TEXT,
  contractor INTEGER REFERENCES contractors,
  budget INTEGER REFERENCES budgets,
  attachments JSON NOT NULL DEFAULT '[]'
);

CREATE TABLE transaction_attachments (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  "transaction" INTEGER NOT NULL REFERENCES transactions,
  name TEXT NOT NULL, url TEXT NOT NULL, previews JSON
);

-- A transaction shows a copy of each of its attachments.
CREATE VIEW embedded_attachments AS
  SELECT "transaction", json_group_array(json_object(
    '@id', '/transaction-attachments/' || id, 'name', name, 'url', url, 'previews', json(previews))) AS attachments
  FROM transaction_attachments GROUP BY "transaction";

CREATE TRIGGER embed_new_attachment AFTER INSERT ON transaction_attachments BEGIN
  UPDATE transactions SET attachments = (SELECT attachments FROM embedded_attachments WHERE "transaction" = new."transaction")
  WHERE id = new."transaction";
END;

CREATE TRIGGER embed_changed_attachment AFTER UPDATE ON transaction_attachments BEGIN
  UPDATE transactions
  SET attachments = coalesce((SELECT attachments FROM embedded_attachments WHERE "transaction" = transactions.id), '[]')
  WHERE id IN (old."transaction", new."transaction");
END;

CREATE TABLE candidates (id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, name TEXT NOT NULL, email TEXT, stage TEXT);

CREATE TABLE candidate_notes (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  candidate INTEGER NOT NULL REFERENCES candidates, body TEXT NOT NULL
);

CREATE TABLE resource_requests (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  title TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'filled', 'cancelled')),
  headcount INTEGER NOT NULL DEFAULT 1,
  project INTEGER REFERENCES projects
);

CREATE TABLE resource_request_candidates (
  id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,
  resourceRequest INTEGER NOT NULL REFERENCES resource_requests,
  candidate INTEGER NOT NULL REFERENCES candidates,
  stage TEXT NOT NULL DEFAULT 'applied'
);
