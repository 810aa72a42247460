-- The hundred values of each --by column with the most late rows, and then the
-- most rows. All others are pooled.
CREATE OR REPLACE VIEW main.lateness_by AS
WITH judged AS (
    SELECT
        s.*,
        coalesce(list_sum(list_filter(
            s.window_rows, lambda n, i: store.was_final(s.window_ends[i], epoch_us(v.final_through))
        )), 0) AS late_rows,
        v.doubt IS NOT NULL AS doubted,
        bool_or(s.pooled) OVER (PARTITION BY history_id, seq, s.column_name) AS beside_pool
    FROM store.splits AS s
    JOIN store.commit_verdicts AS v USING (history_id, seq)
    WHERE NOT v.backfill
),
by_value AS (
    SELECT
        history_id, column_name, value, pooled,
        sum(arrived_rows) AS arrived_rows,
        sum(late_rows) AS late_rows,
        bool_or(doubted) AS doubted,
        -- A value may hide in the pool of any commit that has one and does not list it.
        count(*) FILTER (beside_pool AND NOT partial) AS pools_ruled_out,
        coalesce(sum(count(*) FILTER (pooled)) OVER (PARTITION BY history_id, column_name), 0) AS pools,
        NOT pooled AND row_number() OVER (
            PARTITION BY history_id, column_name ORDER BY pooled, sum(late_rows) DESC, sum(arrived_rows) DESC, value
        ) <= 100 AS listed
    FROM judged
    GROUP BY history_id, column_name, value, pooled
),
totals AS (
    SELECT
        history_id, column_name, CASE WHEN listed THEN value END AS shown, listed,
        sum(arrived_rows)::BIGINT AS arrived_rows,
        sum(late_rows)::BIGINT AS late_rows,
        CASE
            WHEN listed AND bool_or(pools_ruled_out < pools) THEN 'some commits pooled their lighter values, so it may have more rows'
            WHEN bool_or(doubted) THEN 'the watermark before some of its commits is unknown'
        END AS doubt
    FROM by_value
    GROUP BY history_id, column_name, shown, listed
),
spread AS (
    SELECT
        j.history_id, j.column_name, CASE WHEN v.listed THEN v.value END AS shown, v.listed,
        unnest(j.buckets) AS bucket, unnest(j.bucket_rows) AS row_count
    FROM judged AS j
    JOIN by_value AS v
        ON v.history_id = j.history_id AND v.column_name = j.column_name AND v.pooled = j.pooled AND v.value IS NOT DISTINCT FROM j.value
),
ranked AS (
    SELECT
        history_id, column_name, shown, listed, bucket,
        sum(sum(row_count)) OVER (PARTITION BY history_id, column_name, shown, listed ORDER BY bucket) AS rows_up_to,
        sum(sum(row_count)) OVER (PARTITION BY history_id, column_name, shown, listed) AS total
    FROM spread
    GROUP BY history_id, column_name, shown, listed, bucket
),
percentiles AS (
    SELECT
        history_id, column_name, shown, listed,
        store.percentile(50, lower_seconds, upper_seconds, rows_up_to, total) AS p50_seconds,
        store.percentile(95, lower_seconds, upper_seconds, rows_up_to, total) AS p95_seconds,
        store.percentile(99, lower_seconds, upper_seconds, rows_up_to, total) AS p99_seconds
    FROM ranked
    JOIN store.buckets USING (bucket)
    GROUP BY history_id, column_name, shown, listed
)
SELECT
    h.table_name,
    t.column_name,
    t.shown AS value,
    NOT t.listed AS pooled,
    t.arrived_rows,
    t.late_rows,
    p.p50_seconds,
    p.p95_seconds,
    p.p99_seconds,
    inexact_reason IS NULL AS exact,
    inexact_reason
FROM (
    SELECT
        t.*,
        coalesce(t.doubt, CASE
            WHEN sum(t.arrived_rows) OVER (PARTITION BY history_id, t.column_name) < v.arrived_rows - v.backfill_rows
            THEN 'some of the table''s rows were not split by this column'
        END) AS inexact_reason
    FROM totals AS t
    JOIN store.table_verdicts AS v USING (history_id)
) AS t
LEFT JOIN percentiles AS p
    ON p.history_id = t.history_id AND p.column_name = t.column_name AND p.listed = t.listed AND p.shown IS NOT DISTINCT FROM t.shown
JOIN store.histories AS h ON h.history_id = t.history_id;
