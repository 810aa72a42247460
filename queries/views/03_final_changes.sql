-- All that has made, or may have made, a final partition differ from what a job read.
-- event is the commit's snapshot id, or the rollback's time. The last two columns are those of a rolled-up run.
CREATE OR REPLACE VIEW store.final_changes AS
SELECT
    history_id, 'commit' AS cause, c.snapshot_id AS event, coalesce(j.last_by.arrived_at, c.arrived_at) AS happened_at, j.window_start, j.window_end,
    j.arrived_rows, j.removed_rows, j.arrived_amount - j.removed_amount AS net_amount, false AS reopened,
    CASE WHEN NOT store.was_final(j.window_end, v.final_through) THEN 'it may have been final, as ' || v.doubt END AS doubt,
    v.position, c.rolled_up.first_at, c.rolled_up.first_position
FROM store.changes AS j
JOIN store.commit_verdicts AS v USING (history_id, seq)
JOIN store.commits AS c USING (history_id, seq)
WHERE NOT j.spread AND j.arrived_rows + j.removed_rows > 0
    AND (store.was_final(j.window_end, v.final_through) OR (v.doubt IS NOT NULL AND c.follows <> -1 AND j.window_end <= c.arrived_at))
UNION ALL
-- The end of such a span need not be that of a partition. After a gap, any that had ended may have been final.
SELECT
    history_id, 'doubt', c.snapshot_id, c.arrived_at, d.span_start, least(d.span_end, if(c.after_unread, c.arrived_at, v.final_through)),
    0, 0, NULL, false, d.reason, v.position, c.rolled_up.first_at, c.rolled_up.first_position
FROM store.doubts AS d
JOIN store.commit_verdicts AS v USING (history_id, seq)
JOIN store.commits AS c USING (history_id, seq)
WHERE c.follows <> -1 AND d.span_start < if(c.after_unread, c.arrived_at, v.final_through)
UNION ALL
SELECT history_id, 'rollback', epoch_us(rolled_back_at), rolled_back_at, window_start, window_end, restored_rows, lost_rows,
    CASE WHEN restored_rows = 0 THEN -lost_amount END, reopened, NULL, 0, NULL, NULL
FROM store.rollback_verdicts;
