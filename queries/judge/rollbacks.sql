-- Runs when a table that has been rolled back is summed anew. $reversals is the judge's, as JSON.
DELETE FROM store.rollback_verdicts WHERE history_id = $id;

INSERT INTO store.rollback_verdicts
WITH before AS (
    -- The rows of each final partition just before each rollback.
    SELECT r.rolled_back_at, r.final_after, c.*, list_contains(r.abandoned, c.seq) AS lost
    FROM (
        SELECT make_timestamptz(r."at") AS rolled_back_at, r.abandoned, make_timestamptz(r.before) AS final_before, make_timestamptz(r.after) AS final_after
        FROM (SELECT unnest(from_json($reversals, '[{"at": "BIGINT", "abandoned": "INTEGER[]", "before": "BIGINT", "after": "BIGINT"}]')) AS r)
    ) AS r
    JOIN store.changes AS c ON store.was_final(c.window_end, r.final_before)
    WHERE c.history_id = $id AND NOT c.spread
        AND (list_contains(r.abandoned, c.seq) OR (c.seq < list_min(r.abandoned) AND c.seq IN (SELECT seq FROM store.commit_verdicts WHERE history_id = $id)))
)
SELECT
    $id::INTEGER,
    rolled_back_at,
    window_start,
    window_end,
    NOT store.was_final(window_end, final_after) AS reopened,
    sum(if(lost, arrived_rows, 0)) AS lost_rows,
    CASE WHEN $has_amount THEN store.known_sum(if(lost, arrived_amount, 0)) END,
    sum(if(lost, removed_rows, 0)) AS restored_rows
FROM before
GROUP BY rolled_back_at, window_start, window_end, final_after
HAVING reopened OR lost_rows + restored_rows > 0;

UPDATE store.changelog SET abandoned = true
WHERE history_id = $id AND cause <> 'rollback' AND NOT abandoned
    AND event IN (SELECT snapshot_id FROM store.commits WHERE history_id = $id AND seq NOT IN (SELECT seq FROM store.commit_verdicts WHERE history_id = $id));

UPDATE store.signoffs SET fallen = head NOT IN (SELECT snapshot_id FROM store.commits JOIN store.commit_verdicts USING (history_id, seq) WHERE history_id = $id)
WHERE history_id = $id AND head IN (SELECT snapshot_id FROM store.commits WHERE history_id = $id);
