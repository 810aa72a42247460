-- Sums up what was late in each commit. Like the files that follow it, this
-- works out all verdicts afresh, and writes only those that differ.
CREATE OR REPLACE TEMP TABLE judged AS
SELECT
    c.*,
    v.arrived_at,
    v.snapshot_id,
    store.is_late(c.window_end, v.final_through, v.backfill) AS late,
    store.was_final(c.window_end, v.final_through) AND v.backfill AS backfilled
FROM store.changes AS c
JOIN staged_verdicts AS v USING (seq)
WHERE c.history_id = $id;

CREATE OR REPLACE TEMP TABLE judged_records AS
SELECT seq, r.window_start, count(*) AS late_records
FROM store.records AS r
JOIN staged_verdicts AS v USING (seq)
WHERE r.history_id = $id AND store.is_late(r.window_end, v.final_through, v.backfill)
GROUP BY seq, r.window_start;

CREATE OR REPLACE TEMP TABLE fresh AS
WITH late AS (
    SELECT
        seq,
        sum(arrived_rows) AS late_rows,
        store.known_sum(arrived_amount) AS late_amount,
        sum(removed_rows) AS late_removed_rows,
        store.known_sum(removed_amount) AS late_removed_amount
    FROM judged
    WHERE late
    GROUP BY seq
)
SELECT
    $id::INTEGER AS history_id, seq, v.final_through, v.backfill, v.published_watermark, v.watermark, v.doubt,
    CASE WHEN $has_event_time THEN coalesce(late.late_rows, 0) END::BIGINT AS late_rows,
    CASE WHEN $has_amount THEN if(late.seq IS NULL, 0, late.late_amount) END::DECIMAL(38, 12) AS late_amount,
    CASE WHEN $has_event_time THEN coalesce(late.late_removed_rows, 0) END::BIGINT AS late_removed_rows,
    CASE WHEN $has_amount THEN if(late.seq IS NULL, 0, late.late_removed_amount) END::DECIMAL(38, 12) AS late_removed_amount,
    coalesce(r.late_records, 0)::BIGINT AS late_records
FROM staged_verdicts AS v
LEFT JOIN late USING (seq)
LEFT JOIN (SELECT seq, sum(late_records) AS late_records FROM judged_records GROUP BY seq) AS r USING (seq);

DELETE FROM store.commit_verdicts
WHERE history_id = $id AND seq IN (SELECT seq FROM (FROM store.commit_verdicts WHERE history_id = $id EXCEPT FROM fresh));

INSERT INTO store.commit_verdicts
FROM fresh ANTI JOIN (SELECT seq FROM store.commit_verdicts WHERE history_id = $id) AS kept USING (seq)
ORDER BY seq;
