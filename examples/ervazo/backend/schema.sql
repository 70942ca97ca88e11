-- Each table's `json` column is the row as the API returns it, private fields included.

CREATE TABLE dossiers (
  id            TEXT PRIMARY KEY,
  account       TEXT NOT NULL,
  reference     TEXT NOT NULL,
  line          TEXT NOT NULL,
  phase         TEXT NOT NULL,
  status        TEXT NOT NULL,
  first_name    TEXT NOT NULL,
  last_name     TEXT NOT NULL,
  birth         TEXT NOT NULL,
  death         TEXT NOT NULL,
  residence     TEXT NOT NULL,
  bsn           TEXT NOT NULL,
  private_notes TEXT NOT NULL,
  documents     TEXT NOT NULL,
  json AS (json_object(
    'id', id, 'reference', reference, 'line', line, 'phase', phase, 'status', status,
    'name', first_name || ' ' || last_name, 'firstName', first_name, 'lastName', last_name,
    'birth', birth, 'death', death, 'residence', residence,
    'bsn', bsn, 'privateNotes', private_notes, 'documents', json(documents)))
);

CREATE TABLE parties (
  id           INTEGER PRIMARY KEY,
  dossier      TEXT NOT NULL REFERENCES dossiers,
  type         TEXT NOT NULL,
  name         TEXT NOT NULL,
  email        TEXT,
  relation     TEXT NOT NULL,
  portal       INTEGER NOT NULL,
  private_note TEXT NOT NULL,
  json AS (json_object(
    'id', 'par_' || id, 'type', type, 'name', name, 'email', email, 'relation', relation,
    'portal', json(iif(portal, 'true', 'false')), 'privateNote', private_note))
);

CREATE TABLE tasks (
  id      INTEGER PRIMARY KEY,
  dossier TEXT NOT NULL REFERENCES dossiers,
  title   TEXT NOT NULL,
  due     TEXT NOT NULL,
  status  TEXT NOT NULL DEFAULT 'open',
  json AS (json_object('id', 'tsk_' || id, 'dossierId', dossier, 'title', title, 'due', due, 'status', status))
);

CREATE TABLE notes (
  id         INTEGER PRIMARY KEY,
  dossier    TEXT NOT NULL REFERENCES dossiers,
  body       TEXT NOT NULL,
  visibility TEXT NOT NULL,
  author     TEXT NOT NULL,
  created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  json AS (json_object(
    'id', 'not_' || id, 'dossierId', dossier, 'body', body, 'visibility', visibility,
    'author', author, 'createdAt', created_at))
);
