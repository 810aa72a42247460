-- Rolls each run in staged_runs up into its last commit. judge.Run says why no sum changes.
CREATE OR REPLACE TEMP TABLE members AS
SELECT * FROM (FROM store.commits WHERE history_id = $id) AS c
JOIN (SELECT * RENAME (doubt AS verdict_doubt) FROM store.commit_verdicts WHERE history_id = $id) AS v USING (history_id, seq)
JOIN staged_runs USING (seq);

CREATE OR REPLACE TEMP MACRO summed(keys, counts) AS TABLE
SELECT list(key ORDER BY key) AS summed_keys, list(total ORDER BY key) AS summed_counts
FROM (SELECT key, sum(n)::BIGINT AS total FROM (SELECT unnest(keys) AS key, unnest(counts) AS n) GROUP BY key);

DELETE FROM store.commits WHERE history_id = $id AND seq IN (SELECT seq FROM members);
INSERT INTO store.commits BY NAME
SELECT r.* EXCLUDE (buckets, bucket_rows), coalesce(summed_keys, []) AS buckets, coalesce(summed_counts, []) AS bucket_rows
FROM (
    SELECT
        history_id, run AS seq, arg_max(snapshot_id, m.seq) AS snapshot_id, arg_min(follows, m.seq) AS follows, arg_max(sequence_number, m.seq) AS sequence_number,
        arg_max(arrived_at, m.seq) AS arrived_at, if(count(*) = 1, any_value(operation), format('{:,} commits', count(*))) AS operation, '{}' AS summary,
        bool_or(after_unread) AS after_unread, arg_max_null(file_rows, m.seq) AS file_rows, sum(arrived_rows) AS arrived_rows,
        max(newest_time) AS newest_time, bool_and(newest_exact) AS newest_exact, 'rolled up' AS counted_by, any_value(doubt) AS doubt,
        sum(removed_rows) AS removed_rows, sum(equality_deletes) AS equality_deletes, sum(unaudited_rows) AS unaudited_rows,
        store.known_sum(null_time_rows) AS null_time_rows, store.known_sum(future_rows) AS future_rows, sum(unmeasured_rows) AS unmeasured_rows,
        flatten(list(buckets ORDER BY m.seq)) AS buckets, flatten(list(bucket_rows ORDER BY m.seq)) AS bucket_rows,
        {
            commits: count(*), first_at: min(m.arrived_at), first_position: min(position), peak_rows: max(m.arrived_rows), peak_late_rows: max(late_rows),
            peak_lag_seconds: any_value(peak_lag_seconds), frozen: any_value(frozen)
        } AS rolled_up
    FROM members AS m
    GROUP BY history_id, run
) AS r, summed(r.buckets, r.bucket_rows)
ORDER BY seq;

DELETE FROM store.commit_verdicts WHERE history_id = $id AND seq IN (SELECT seq FROM members);
INSERT INTO store.commit_verdicts
SELECT
    history_id, run, arg_max_null(final_through, seq), any_value(backfill), arg_max(published_watermark, seq), arg_max_null(watermark, seq), any_value(verdict_doubt),
    store.known_sum(late_rows), store.known_sum(late_amount), store.known_sum(late_removed_rows), store.known_sum(late_removed_amount), sum(late_records), max(position)
FROM members
GROUP BY history_id, run
ORDER BY run;

CREATE OR REPLACE TEMP TABLE merged AS
SELECT
    c.history_id, run, window_start, window_end, spread, sum(c.arrived_rows), store.known_sum(arrived_amount), sum(c.removed_rows), store.known_sum(removed_amount),
    {arrived_at: max(m.arrived_at) FILTER (c.arrived_rows + c.removed_rows > 0), snapshot_id: arg_max(m.snapshot_id, seq) FILTER (c.arrived_rows + c.removed_rows > 0)}
FROM store.changes AS c
JOIN members AS m USING (seq)
WHERE c.history_id = $id
GROUP BY c.history_id, run, window_start, window_end, spread;
DELETE FROM store.changes WHERE history_id = $id AND seq IN (SELECT seq FROM members);
INSERT INTO store.changes FROM merged ORDER BY run, window_start;

CREATE OR REPLACE TEMP TABLE merged AS
SELECT history_id, run, span_start, max(span_end), reason, if_final FROM store.doubts JOIN staged_runs USING (seq) WHERE history_id = $id GROUP BY ALL;
DELETE FROM store.doubts WHERE history_id = $id AND seq IN (SELECT seq FROM members);
INSERT INTO store.doubts FROM merged ORDER BY run;

-- A value is partial unless each commit that has a pool lists it whole.
CREATE OR REPLACE TEMP TABLE merged AS
WITH parts AS (
    SELECT *, bool_or(pooled) OVER (PARTITION BY seq, column_name) AS beside_pool, count(*) FILTER (pooled) OVER (PARTITION BY run, column_name) AS pools
    FROM store.splits
    JOIN staged_runs USING (seq)
    WHERE history_id = $id
),
grouped AS (
    SELECT
        history_id, run, column_name, value, pooled, count(*) FILTER (beside_pool AND NOT partial) < any_value(pools) AS partial, sum(arrived_rows) AS arrived_rows,
        flatten(list(window_ends ORDER BY seq)) AS ends, flatten(list(window_rows ORDER BY seq)) AS rows,
        flatten(list(buckets ORDER BY seq)) AS buckets, flatten(list(bucket_rows ORDER BY seq)) AS bucket_rows
    FROM parts
    GROUP BY history_id, run, column_name, value, pooled
)
SELECT
    g.* EXCLUDE (ends, rows, buckets, bucket_rows),
    coalesce(w.summed_keys, []), coalesce(w.summed_counts, []), coalesce(b.summed_keys, []), coalesce(b.summed_counts, [])
FROM grouped AS g, summed(g.ends, g.rows) AS w, summed(g.buckets, g.bucket_rows) AS b;
DELETE FROM store.splits WHERE history_id = $id AND seq IN (SELECT seq FROM members);
INSERT INTO store.splits FROM merged ORDER BY run;

UPDATE store.records AS r
SET seq = m.run, came_with = {arrived_at: m.arrived_at, snapshot_id: m.snapshot_id, partial: m.late_records < m.late_rows}
FROM members AS m
WHERE r.history_id = $id AND r.seq = m.seq;

DELETE FROM store.readings WHERE history_id = $id AND head IN (SELECT snapshot_id FROM members);
UPDATE store.readings AS r
SET ordinal = n.ordinal
FROM (SELECT rowid AS id, row_number() OVER (PARTITION BY key ORDER BY ordinal) - 1 AS ordinal FROM store.readings WHERE history_id = $id) AS n
WHERE r.rowid = n.id;

DROP TABLE merged;
DROP TABLE members;
