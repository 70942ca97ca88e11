-- Invented people. The citizen numbers fail the checksum, so they are nobody's.

INSERT INTO dossiers VALUES
  ('dos_1', 'acme', '2026-001', 'executele', 'inventarisatie', 'open', 'Hendrika', 'de Wit', '1938-04-12', '2026-01-09',
   'Utrecht', '999000011', 'Vertrouwelijk: de erven zijn het oneens over de woning.',
   '[{"name":"testament.pdf","path":"/files/dos_1/testament.pdf"}]'),
  ('dos_2', 'acme', '2026-002', 'vereffening', 'aangifte', 'open', 'Cornelis', 'Brouwer', '1945-11-30', '2026-03-21',
   'Zwolle', '999000022', 'Vertrouwelijk: mogelijk een schuld in het buitenland.', '[]'),
  ('dos_3', 'acme', '2025-014', 'executele', 'afgerond', 'closed', 'Aaltje', 'Mulder', '1931-07-02', '2025-05-17',
   'Assen', '999000033', 'Vertrouwelijk: de nota is kwijtgescholden.',
   '[{"name":"verdeling.pdf","path":"/files/dos_3/verdeling.pdf"}]'),
  ('dos_4', 'globex', '2026-101', 'boedelvolmacht', 'intake', 'open', 'Joris', 'van Dam', '1952-02-14', '2026-06-02',
   'Breda', '999000044', 'Vertrouwelijk: er is een tweede testament.', '[]');

INSERT INTO parties (dossier, type, name, email, relation, portal, private_note) VALUES
  ('dos_1', 'heir', 'Marieke de Wit', 'marieke@example.com', 'dochter', 1, 'Vertrouwelijk: wil de woning overnemen.'),
  ('dos_1', 'heir', 'Pieter de Wit', NULL, 'zoon', 0, 'Vertrouwelijk: alleen per post benaderen.'),
  ('dos_2', 'creditor', 'Voorbeeldbank', 'nabestaanden@example.com', 'hypotheekhouder', 0, 'Vertrouwelijk: uitstel gevraagd.'),
  ('dos_3', 'heir', 'Geert Mulder', 'geert@example.com', 'neef', 1, 'Vertrouwelijk: uitbetaald.'),
  ('dos_4', 'executor', 'Sanne van Dam', 'sanne@example.com', 'echtgenote', 1, 'Vertrouwelijk: verblijft in Spanje.');

INSERT INTO tasks (dossier, title, due, status) VALUES
  ('dos_1', 'Woning laten taxeren', '2026-09-01', 'open'),
  ('dos_1', 'Testamentenregister raadplegen', '2026-01-20', 'done'),
  ('dos_2', 'Aangifte erfbelasting indienen', '2026-11-21', 'open'),
  ('dos_3', 'Rekening en verantwoording afleggen', '2025-12-01', 'done'),
  ('dos_4', 'Volmachten verzamelen', '2026-07-15', 'open');

INSERT INTO notes (dossier, body, visibility, author) VALUES
  ('dos_1', 'De taxateur komt in september.', 'portal', 'Notaris');
