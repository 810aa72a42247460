CREATE OR REPLACE VIEW main.late_records AS
SELECT
    h.table_name,
    r.record_key,
    r.event_time,
    c.arrived_at,
    r.window_start,
    r.amount,
    c.snapshot_id,
    r.file_path,
    r.file_position,
    v.late_records < v.late_rows AS partial
FROM store.records AS r
JOIN store.commit_verdicts AS v USING (history_id, seq)
JOIN store.commits AS c USING (history_id, seq)
JOIN store.histories AS h USING (history_id)
WHERE store.is_late(r.window_end, v.final_through, v.backfill);
