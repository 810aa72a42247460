CREATE OR REPLACE VIEW main.tables AS
WITH open_incidents AS (
    SELECT
        history_id,
        count(*) AS open_incidents,
        max(detail) FILTER (kind = 'watermark_stall' AND NOT quiet) AS stall,
        max(detail) FILTER (kind = 'watermark_stall' AND quiet) AS quiet,
        max(detail) FILTER (kind IN ('watermark_regression', 'watermark_invalid')) AS bad_watermark,
        max(detail) FILTER (kind IN ('watermark_lag', 'partition_overdue')) AS behind,
        arg_max(detail, (started_at, window_start)) FILTER (kind IN ('late_data', 'rollback')) AS changed
    FROM store.incidents
    WHERE ended_at IS NULL
    GROUP BY history_id
),
judged AS (
    SELECT
        *,
        store.setting(h.settings, 'watermark') AS watermark_source,
        nullif(store.setting(h.settings, 'event-time'), '') AS event_time_column,
        CASE
            WHEN v.commits IS NULL OR h.pending_commits > 0 THEN 'the audit has not caught up'
            WHEN v.commits = 0 AND store.setting(h.settings, 'since') <> '' THEN 'no commit has come since the start that was set, and older ones are not read'
            ELSE v.doubt
        END AS inexact_reason,
        -- The first that holds. Nothing that is unknown may reach healthy or quiet.
        CASE
            WHEN h.retired THEN ['unknown', 'Another table has taken its name, and it is no longer audited.']
            WHEN f.error IS NOT NULL THEN ['unknown', 'The last audit failed: ' || f.error]
            WHEN h.fresh_seconds = 0 THEN ['unknown', 'It is no longer watched: it has left its catalog, its folder or the config.']
            WHEN h.pending_commits > 0 THEN ['unknown', format('The audit has not caught up: {:,} commits are still to be read.', h.pending_commits)]
            WHEN h.audited_at IS NULL THEN ['unknown', 'The first audit has not finished.']
            WHEN store.seconds_between(h.audited_at, now()) > h.fresh_seconds
                THEN ['unknown', 'It has not been audited since ' || store.utc(h.audited_at) || '.']
            WHEN i.stall IS NOT NULL THEN ['stalled', i.stall]
            WHEN i.changed IS NOT NULL THEN ['late data', i.changed]
            WHEN i.bad_watermark IS NOT NULL THEN ['stalled', i.bad_watermark]
            WHEN i.behind IS NOT NULL THEN ['stalled', i.behind]
            WHEN v.commits = 0 THEN ['unknown', 'It has no commits yet.']
            WHEN event_time_column IS NULL THEN ['unknown', 'It has no event-time column, so late rows cannot be seen.']
            WHEN v.watermark IS NULL THEN ['unknown', 'It has no watermark yet, so no partition is final.']
            WHEN v.recent_doubt LIKE '%amount unknown%' THEN ['unknown', 'Its latest commits have equality deletes, which may have removed rows from final partitions.']
            WHEN v.recent_doubt IS NOT NULL THEN ['unknown', 'Its latest commits are not fully known: ' || v.recent_doubt || '.']
            WHEN i.quiet IS NOT NULL THEN ['quiet', i.quiet]
            ELSE ['healthy', 'The watermark is moving, and no final partition has lately changed by more than ' || store.setting(h.settings, 'max-late-share') || '.']
        END AS verdict
    FROM store.histories AS h
    LEFT JOIN store.table_verdicts AS v USING (history_id)
    LEFT JOIN open_incidents AS i USING (history_id)
    LEFT JOIN (SELECT history_id, error FROM store.failures WHERE ended_at IS NULL) AS f USING (history_id)
)
SELECT
    table_name,
    nullif(store.setting(settings, 'owner'), '') AS owner,
    verdict[1] AS state,
    verdict[2] AS state_reason,
    watermark_source,
    watermark_source IN ('derived', 'clock') AS watermark_estimated,
    if(watermark_source = 'clock', greatest(watermark, audited_at), watermark) AS watermark,
    if(watermark_source = 'clock', 0, store.seconds_between(judged.watermark, now())) AS watermark_lag_seconds,
    final_through,
    commits,
    arrived_rows,
    late_rows,
    late_rows / nullif(arrived_rows - backfill_rows, 0) AS late_share,
    late_amount,
    late_removed_rows,
    late_removed_amount,
    late_partitions,
    late_records,
    backfill_rows,
    null_time_rows,
    future_rows,
    unaudited_rows,
    unmeasured_rows,
    p50_seconds,
    p95_seconds,
    p99_seconds,
    coalesce(open_incidents, 0) + (error IS NOT NULL)::INTEGER AS open_incidents,
    first_commit_at,
    last_commit_at,
    last_rows_at,
    audited_at,
    inexact_reason IS NULL AS exact,
    inexact_reason,
    notices || coalesce(hints, []) AS notices,
    identity AS table_uuid,
    coalesce(nullif(position ->> 'folder', ''), target) AS location,
    retired
FROM judged;
