-- The commit that a table's verdicts are of, whether they are too old to go by, and how long
-- after their end its latest hundred partitions became final.
SELECT
    (h.position ->> 'head')::BIGINT AS snapshot_id,
    coalesce(h.fresh_seconds = 0 OR store.seconds_between(h.audited_at, now()) > h.fresh_seconds AND h.pending_commits = 0, false) AS stale,
    v.final_through,
    v.watermark,
    (
        SELECT median(store.seconds_between(window_end, finalized_at))
        FROM (FROM store.partition_verdicts WHERE history_id = $id AND finalized_at IS NOT NULL AND NOT contains(coalesce(doubt, ''), 'final earlier') ORDER BY window_start DESC LIMIT 100)
    ) AS usual_wait_seconds
FROM store.histories AS h
LEFT JOIN store.table_verdicts AS v USING (history_id)
WHERE history_id = $id;
