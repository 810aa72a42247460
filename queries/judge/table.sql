DELETE FROM store.table_verdicts WHERE history_id = $id;

INSERT INTO store.table_verdicts
WITH live AS (
    SELECT c.* EXCLUDE (doubt, summary), v.* EXCLUDE (history_id, seq, doubt), nullif(concat_ws('; ', c.doubt, v.doubt), '') AS doubt
    FROM store.commits AS c
    JOIN store.commit_verdicts AS v USING (history_id, seq)
    WHERE history_id = $id
),
totals AS (
    SELECT
        count(*) AS commits,
        arg_min(arrived_at, seq) AS first_commit_at,
        arg_max(arrived_at, seq) AS last_commit_at,
        arg_max(arrived_at, seq) FILTER (arrived_rows > 0) AS last_rows_at,
        coalesce(sum(arrived_rows), 0) AS arrived_rows,
        coalesce(sum(arrived_rows) FILTER (backfill), 0) AS backfill_rows,
        store.known_sum(late_rows) AS late_rows,
        store.known_sum(late_amount) AS late_amount,
        store.known_sum(late_removed_rows) AS late_removed_rows,
        store.known_sum(late_removed_amount) AS late_removed_amount,
        coalesce(sum(late_records), 0) AS late_records,
        store.known_sum(null_time_rows) AS null_time_rows,
        store.known_sum(future_rows) AS future_rows,
        coalesce(sum(unaudited_rows), 0) AS unaudited_rows,
        coalesce(sum(unmeasured_rows) FILTER (NOT backfill), 0) AS unmeasured_rows,
        count(doubt) AS doubted,
        arg_max(doubt, seq) AS last_doubt,
        max(arrived_at) FILTER (doubt IS NOT NULL) AS last_doubt_at,
        -- The first commit with rows, which may be an initial load.
        arg_min(snapshot_id, seq) FILTER (arrived_rows > 0) AS first_snapshot,
        arg_min(NOT backfill, seq) FILTER (arrived_rows > 0) AS first_counts,
        min(seq) FILTER (arrived_rows > 0) AS first_seq
    FROM live
),
lateness AS (
    SELECT seq = first_seq AS of_first, bucket, sum(row_count) AS row_count
    FROM (SELECT seq, unnest(buckets) AS bucket, unnest(bucket_rows) AS row_count FROM live WHERE NOT backfill), totals
    GROUP BY ALL
),
ranked AS (
    SELECT
        bucket,
        sum(sum(row_count)) OVER (ORDER BY bucket) AS rows_up_to,
        sum(sum(row_count)) OVER () AS total,
        sum(sum(row_count) FILTER (NOT of_first)) OVER (ORDER BY bucket) AS later_up_to,
        sum(sum(row_count) FILTER (NOT of_first)) OVER () AS later_total
    FROM lateness
    GROUP BY bucket
),
percentiles AS (
    SELECT
        store.percentile(2, lower_seconds, upper_seconds, rows_up_to, total) AS p02,
        store.percentile(50, lower_seconds, upper_seconds, rows_up_to, total) AS p50,
        store.percentile(95, lower_seconds, upper_seconds, rows_up_to, total) AS p95,
        store.percentile(99, lower_seconds, upper_seconds, rows_up_to, total) AS p99,
        store.percentile(99, lower_seconds, upper_seconds, later_up_to, later_total) AS later_p99
    FROM ranked
    JOIN store.buckets USING (bucket)
),
untraced AS (
    SELECT max(v.arrived_at) AS untraced_at, arg_max(d.reason, seq) AS untraced
    FROM store.doubts AS d
    JOIN staged_verdicts AS v USING (seq)
    WHERE d.history_id = $id AND d.if_final AND EXISTS (
        FROM store.partition_verdicts AS p
        WHERE p.history_id = $id AND p.window_start >= d.span_start AND p.window_end <= least(d.span_end, coalesce(v.final_through, d.span_start))
    ) AND v.arrived_at > (SELECT last_commit_at FROM totals) - INTERVAL 1 HOUR
)
SELECT
    $id,
    $watermark::TIMESTAMPTZ,
    $final_through::TIMESTAMPTZ,
    least($again::TIMESTAMPTZ, (SELECT min(settles_at) FROM late_data WHERE settles_at > $now)),
    commits, first_commit_at, last_commit_at, last_rows_at, arrived_rows, backfill_rows,
    CASE WHEN $has_event_time THEN late_rows END,
    CASE WHEN $has_amount THEN late_amount END,
    CASE WHEN $has_event_time THEN late_removed_rows END,
    CASE WHEN $has_amount THEN late_removed_amount END,
    CASE WHEN $has_event_time THEN (
        SELECT count(*) FROM store.partition_verdicts AS p WHERE p.history_id = $id AND p.late_rows + p.late_removed_rows > 0
    ) END,
    late_records, null_time_rows, future_rows, unaudited_rows, unmeasured_rows, p50, p95, p99,
    nullif(concat_ws(
        '; ',
        CASE WHEN doubted > 0 THEN format('in {:,} of {:,} commits, {}', doubted, commits, last_doubt) END,
        CASE WHEN unmeasured_rows > 0 AND p50 IS NOT NULL THEN format('the percentiles leave out {:,} rows that were not read', unmeasured_rows::BIGINT) END,
        (SELECT any_value('equality deletes are not traced to rows') FROM store.partition_verdicts AS p WHERE p.history_id = $id AND p.doubt LIKE '%amount unknown%')
    ), ''),
    CASE WHEN last_doubt_at > last_commit_at - INTERVAL 1 HOUR THEN last_doubt ELSE untraced END,
    list_filter([
        CASE WHEN first_counts AND p99 > 86400 AND p99 > 10 * later_p99 THEN format(
            'The first commit looks like an initial load, and it sets the percentiles. To leave it out of them, use --backfill {}.', first_snapshot
        ) END,
        CASE WHEN round(p02 / 3600) BETWEEN 1 AND 14 AND p02 > round(p02 / 3600) * 3600 * 0.98 AND p50 < round(p02 / 3600) * 3600 + 1200 THEN format(
            'Nearly all rows are just over {:.0f} h late. If the event times are local times without a zone, set --timezone.', round(p02 / 3600)
        ) END,
        CASE WHEN future_rows * 2 > arrived_rows THEN
            'Most event times lie in the future. If they are local times without a zone, set --timezone.'
        END
    ], lambda hint: hint IS NOT NULL),
    (SELECT min(stepped_at) FROM staged_steps)
FROM totals, percentiles, untraced;

DELETE FROM staged_verdicts;
DELETE FROM staged_steps;
DELETE FROM staged_incidents;
DELETE FROM staged_reversals;
