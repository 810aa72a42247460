CREATE OR REPLACE VIEW main.incidents AS
SELECT h.table_name, i.kind, i.snapshot_id, i.window_start, i.started_at, i.ended_at, i.detail
FROM store.incidents AS i
JOIN store.histories AS h USING (history_id)
UNION ALL
SELECT h.table_name, 'audit_failure', NULL, NULL, f.started_at, f.ended_at, f.error
FROM store.failures AS f
JOIN store.histories AS h USING (history_id);
