-- A late_data incident opens with the commit that takes a final partition past
-- an objective, and is over once the partition has been left alone for an hour.
CREATE OR REPLACE TEMP TABLE late_data AS
WITH running AS (
    SELECT
        *,
        sum(arrived_rows) OVER so_far AS rows_so_far,
        sum(if(late, arrived_rows + removed_rows, 0)) OVER so_far AS changed_so_far,
        sum(if(late, arrived_amount - removed_amount, 0)) OVER so_far AS amount_so_far,
        changed_so_far > $max_late_share * rows_so_far OR abs(amount_so_far) > nullif($max_late_amount, '')::DECIMAL(38, 12) AS past_objective
    FROM judged
    WHERE NOT spread AND window_start IN (SELECT window_start FROM judged WHERE late)
    WINDOW so_far AS (PARTITION BY window_start ORDER BY seq)
)
SELECT
    window_start,
    arg_min(snapshot_id, seq) FILTER (past_objective) AS snapshot_id,
    arg_min(arrived_at, seq) FILTER (past_objective) AS started_at,
    max(arrived_at) + INTERVAL 1 HOUR AS settles_at,
    format('The partition of {} changed after it was final: {}{}.', store.utc(window_start), CASE
        WHEN sum(arrived_rows) = 0 THEN format('{:,} of its rows went', sum(removed_rows)::BIGINT)
        ELSE format(
            '{:,} of its {:,} rows came late{}', sum(arrived_rows)::BIGINT, max(rows_so_far)::BIGINT,
            if(sum(removed_rows) > 0, format(', and {:,} went', sum(removed_rows)::BIGINT), '')
        )
    END, coalesce(', a net amount of ' || rtrim(rtrim(store.known_sum(arrived_amount - removed_amount)::VARCHAR, '0'), '.'), '')) AS detail
FROM running
WHERE late
GROUP BY window_start
HAVING started_at IS NOT NULL;

CREATE OR REPLACE TEMP TABLE fresh AS
SELECT $id::INTEGER AS history_id, kind, snapshot_id, NULL::TIMESTAMPTZ AS window_start, started_at, ended_at, detail, quiet
FROM staged_incidents
UNION ALL
SELECT $id::INTEGER, 'late_data', snapshot_id, window_start, started_at, CASE WHEN settles_at <= $now THEN settles_at END, detail, false
FROM late_data;

DELETE FROM store.incidents
WHERE history_id = $id
    AND started_at IN (SELECT started_at FROM (FROM store.incidents WHERE history_id = $id EXCEPT ALL FROM fresh));

INSERT INTO store.incidents
FROM (FROM fresh EXCEPT ALL FROM store.incidents WHERE history_id = $id)
ORDER BY started_at;
