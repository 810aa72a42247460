CREATE OR REPLACE TEMP TABLE fresh AS
WITH totals AS (
    SELECT
        window_start,
        window_end,
        sum(arrived_rows)::BIGINT AS arrived_rows,
        sum(removed_rows)::BIGINT AS removed_rows,
        sum(if(late, arrived_rows, 0))::BIGINT AS late_rows,
        store.known_sum(if(late, arrived_amount, 0)) AS late_amount,
        sum(if(late, removed_rows, 0))::BIGINT AS late_removed_rows,
        store.known_sum(if(late, removed_amount, 0)) AS late_removed_amount,
        sum(if(backfilled, arrived_rows, 0))::BIGINT AS backfill_rows,
        sum(if(backfilled, removed_rows, 0))::BIGINT AS backfill_removed_rows,
        store.known_sum(if(backfilled, arrived_amount - removed_amount, 0)) AS backfill_net_amount,
        max(arrived_at) FILTER ((late OR backfilled) AND arrived_rows + removed_rows > 0) AS last_changed_at
    FROM judged
    WHERE NOT spread
    GROUP BY window_start, window_end
),
spans AS (
    SELECT d.span_start, d.reason, max(if(d.if_final, least(d.span_end, v.final_through), d.span_end)) AS span_end
    FROM store.doubts AS d
    JOIN staged_verdicts AS v USING (seq)
    WHERE d.history_id = $id AND (NOT d.if_final OR v.final_through IS NOT NULL)
    GROUP BY d.span_start, d.reason
),
doubts AS (
    SELECT t.window_start, string_agg(DISTINCT s.reason, '; ' ORDER BY s.reason) AS doubt
    FROM totals AS t
    JOIN spans AS s ON t.window_start >= s.span_start AND t.window_end <= s.span_end
    GROUP BY t.window_start
)
SELECT
    $id::INTEGER AS history_id,
    t.window_start,
    t.window_end,
    CASE
        WHEN $clock_grace_us::BIGINT IS NULL THEN step.stepped_at
        WHEN store.was_final(t.window_end, $final_through::TIMESTAMPTZ) THEN t.window_end + to_microseconds($clock_grace_us::BIGINT)
    END AS finalized_at,
    t.arrived_rows,
    t.removed_rows,
    t.late_rows,
    CASE WHEN $has_amount THEN t.late_amount END::DECIMAL(38, 12) AS late_amount,
    t.late_removed_rows,
    CASE WHEN $has_amount THEN t.late_removed_amount END::DECIMAL(38, 12) AS late_removed_amount,
    t.backfill_rows,
    t.backfill_removed_rows,
    CASE WHEN $has_amount THEN t.backfill_net_amount END::DECIMAL(38, 12) AS backfill_net_amount,
    t.last_changed_at,
    coalesce(r.late_records, 0)::BIGINT AS late_records,
    nullif(concat_ws(
        '; ',
        doubts.doubt,
        'it may have been final earlier, as ' || step.doubt,
        CASE WHEN step.stepped_at IS NULL AND t.window_end <= $now THEN 'it may be final, as ' || nullif($doubt::VARCHAR, '') END
    ), '') AS doubt
FROM totals AS t
ASOF LEFT JOIN staged_steps AS step ON t.window_end <= step.final_through
LEFT JOIN doubts USING (window_start)
LEFT JOIN (SELECT window_start, sum(late_records) AS late_records FROM judged_records GROUP BY window_start) AS r USING (window_start);

DELETE FROM store.partition_verdicts
WHERE history_id = $id
    AND window_start IN (SELECT window_start FROM (FROM store.partition_verdicts WHERE history_id = $id EXCEPT FROM fresh));

INSERT INTO store.partition_verdicts
FROM fresh ANTI JOIN (SELECT window_start FROM store.partition_verdicts WHERE history_id = $id) AS kept USING (window_start)
ORDER BY window_start;
