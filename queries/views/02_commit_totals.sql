-- Each commit on the branch, in the columns of store.hours.
CREATE OR REPLACE VIEW store.commit_totals AS
SELECT
    history_id,
    c.arrived_at,
    coalesce(c.rolled_up.commits, 1) AS commits,
    c.arrived_rows,
    if(v.backfill, c.arrived_rows, 0) AS backfill_rows,
    if(v.backfill, 0, c.unmeasured_rows) AS unmeasured_rows,
    c.equality_deletes,
    v.late_rows,
    v.late_amount,
    v.late_removed_rows,
    v.late_removed_amount,
    v.late_records,
    coalesce(c.rolled_up.peak_lag_seconds, store.seconds_between(v.watermark, c.arrived_at)) AS peak_lag_seconds,
    nullif(concat_ws('; ', c.doubt, v.doubt), '') AS doubt,
    coalesce(c.rolled_up.peak_rows, c.arrived_rows) AS peak_rows,
    coalesce(c.rolled_up.peak_late_rows, v.late_rows) AS peak_late_rows
FROM store.commits AS c
JOIN store.commit_verdicts AS v USING (history_id, seq);
