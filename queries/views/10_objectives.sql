-- How often each objective was met in [since, until), by one history or, if id is 0, by each.
-- A partition counts where it ends, and the lag by the second.
CREATE OR REPLACE MACRO store.objectives(id, since, until) AS TABLE
WITH aims AS (
    SELECT history_id, table_name, audited_at, s.key AS objective, s.value AS target, coalesce(s.number, 0) AS number, by_clock
    FROM (
        SELECT
            history_id, table_name, audited_at, store.setting(settings, 'watermark') = 'clock' AS by_clock,
            unnest(from_json(settings, '[{"key": "VARCHAR", "value": "VARCHAR", "number": "DOUBLE"}]')) AS s
        FROM store.histories
        WHERE id = 0 OR history_id = id
    )
    WHERE s.key IN ('max-late-share', 'max-late-amount', 'max-lag', 'final-within') AND s.value <> ''
),
open_ones AS (
    SELECT history_id, kind, window_start FROM store.incidents WHERE ended_at IS NULL AND (id = 0 OR history_id = id)
),
judged AS (
    SELECT
        history_id, objective, p.window_start,
        CASE objective
            WHEN 'max-late-share' THEN p.late_rows + p.late_removed_rows > number * p.arrived_rows
            WHEN 'max-late-amount' THEN abs(p.late_amount - p.late_removed_amount) > try_cast(target AS DECIMAL(38, 12))
            ELSE store.seconds_between(p.window_end, p.finalized_at) > number
        END AS missed,
        p.doubt IS NOT NULL AND objective <> 'final-within' AS doubted
    FROM store.partition_verdicts AS p
    JOIN aims USING (history_id)
    WHERE (id = 0 OR p.history_id = id) AND p.finalized_at IS NOT NULL AND p.window_end > since AND p.window_end <= until
        AND objective <> 'max-lag' AND NOT (by_clock AND objective = 'final-within')
),
counts AS (
    -- Partitions that were not final in time are counted from store.overdue, which also has those without rows.
    SELECT
        history_id, objective,
        count(*) FILTER (NOT missed AND NOT doubted) AS met,
        count(*) FILTER (missed AND objective <> 'final-within') AS missed,
        count(*) FILTER (missed IS NULL OR (doubted AND NOT missed)) AS unknown,
        count(o.kind) FILTER (missed AND objective <> 'final-within') > 0 AS missed_now
    FROM judged
    LEFT JOIN (FROM open_ones WHERE kind = 'late_data') AS o USING (history_id, window_start)
    GROUP BY history_id, objective
    UNION ALL
    SELECT history_id, 'final-within', 0, count(*), 0, false
    FROM store.overdue
    WHERE (id = 0 OR history_id = id) AND window_end > since AND window_end <= until
    GROUP BY history_id
    UNION ALL
    SELECT history_id, if(kind = 'watermark_lag', 'max-lag', 'final-within'), 0, 0, 0, true
    FROM open_ones
    WHERE kind IN ('watermark_lag', 'partition_overdue')
    UNION ALL
    SELECT history_id, objective, greatest(0, watched - missed - unseen), missed, unseen, false
    FROM (
        SELECT
            history_id, objective,
            any_value(store.overlap(v.watermark_since, audited_at, since, until)) AS watched,
            coalesce(sum(store.overlap(i.started_at, coalesce(i.ended_at, audited_at), since, until)) FILTER (i.kind = 'watermark_lag'), 0) AS missed,
            coalesce(sum(store.overlap(i.started_at, i.ended_at, since, until)) FILTER (i.kind = 'history_gap'), 0) AS unseen
        FROM aims
        JOIN store.table_verdicts AS v USING (history_id)
        LEFT JOIN (FROM store.incidents WHERE kind IN ('watermark_lag', 'history_gap')) AS i USING (history_id)
        WHERE objective = 'max-lag' AND v.watermark_since IS NOT NULL AND audited_at IS NOT NULL
        GROUP BY history_id, objective
    )
)
SELECT
    table_name, objective, target, if(objective = 'max-lag', 'seconds', 'partitions') AS unit,
    coalesce(sum(met), 0)::BIGINT AS met, coalesce(sum(missed), 0)::BIGINT AS missed, coalesce(sum(unknown), 0)::BIGINT AS unknown,
    sum(met) / nullif(sum(met) + sum(missed) + sum(unknown), 0) AS met_share,
    coalesce(bool_or(missed_now), false) AS missed_now
FROM aims
LEFT JOIN counts USING (history_id, objective)
GROUP BY table_name, objective, target;

CREATE OR REPLACE VIEW main.objectives AS FROM store.objectives(0, '-infinity'::TIMESTAMPTZ, 'infinity'::TIMESTAMPTZ);
