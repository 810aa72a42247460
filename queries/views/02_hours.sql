-- Each commit on the branch, in the columns of store.hours.
CREATE OR REPLACE VIEW store.commit_totals AS
SELECT
    history_id,
    c.arrived_at,
    1::BIGINT AS commits,
    c.arrived_rows,
    if(v.backfill, c.arrived_rows, 0) AS backfill_rows,
    if(v.backfill, 0, c.unmeasured_rows) AS unmeasured_rows,
    c.equality_deletes,
    v.late_rows,
    v.late_amount,
    v.late_removed_rows,
    v.late_removed_amount,
    v.late_records,
    store.seconds_between(v.watermark, c.arrived_at) AS peak_lag_seconds,
    nullif(concat_ws('; ', c.doubt, v.doubt), '') AS doubt
FROM store.commits AS c
JOIN store.commit_verdicts AS v USING (history_id, seq);

CREATE OR REPLACE VIEW store.summed_hours AS
SELECT
    history_id,
    store.hour_of(t.arrived_at) AS arrived_at,
    count(*) AS commits,
    sum(arrived_rows)::BIGINT AS arrived_rows,
    sum(backfill_rows)::BIGINT AS backfill_rows,
    sum(unmeasured_rows)::BIGINT AS unmeasured_rows,
    sum(equality_deletes)::BIGINT AS equality_deletes,
    store.known_sum(late_rows)::BIGINT AS late_rows,
    store.known_sum(late_amount) AS late_amount,
    store.known_sum(late_removed_rows)::BIGINT AS late_removed_rows,
    store.known_sum(late_removed_amount) AS late_removed_amount,
    sum(late_records)::BIGINT AS late_records,
    max(peak_lag_seconds) AS peak_lag_seconds,
    arg_max(doubt, (t.arrived_at, doubt)) AS doubt
FROM store.commit_totals AS t
GROUP BY history_id, store.hour_of(t.arrived_at);

-- A database of format 1 comes without them.
INSERT INTO store.hours
FROM store.summed_hours
WHERE history_id NOT IN (SELECT history_id FROM store.hours)
ORDER BY history_id, arrived_at;
