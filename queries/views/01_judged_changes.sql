-- What each commit on the branch did to each partition, and whether that was late.
CREATE OR REPLACE VIEW store.judged_changes AS
SELECT
    c.*,
    store.is_late(c.window_end, v.final_through, v.backfill) AS late,
    store.was_final(c.window_end, v.final_through) AND v.backfill AS backfilled
FROM store.changes AS c
JOIN store.commit_verdicts AS v USING (history_id, seq);

-- Each commit's lateness histogram, a bucket to a row. Backfills have none.
CREATE OR REPLACE VIEW store.judged_lateness AS
SELECT history_id, seq, c.arrived_at, unnest(c.buckets) AS bucket, unnest(c.bucket_rows) AS row_count
FROM store.commits AS c
JOIN store.commit_verdicts AS v USING (history_id, seq)
WHERE NOT v.backfill;
