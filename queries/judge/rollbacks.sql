-- Runs only for a table that has been rolled back.
DELETE FROM store.rollback_verdicts WHERE history_id = $id;

INSERT INTO store.rollback_verdicts
WITH before AS (
    -- The rows of each final partition just before each rollback.
    SELECT r.rolled_back_at, r.final_after, c.*, list_contains(r.abandoned, c.seq) AS lost
    FROM staged_reversals AS r
    JOIN store.changes AS c ON store.was_final(c.window_end, r.final_before)
    WHERE c.history_id = $id AND NOT c.spread
        AND (list_contains(r.abandoned, c.seq) OR (c.seq < list_min(r.abandoned) AND c.seq IN (SELECT seq FROM staged_verdicts)))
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

UPDATE staged_incidents AS i
SET detail = concat_ws(' ', i.detail, named.reopened, named.changed)
FROM (
    SELECT
        rolled_back_at,
        'Final partitions that reopened: ' || store.first_few(list(store.utc(window_start) ORDER BY window_start) FILTER (reopened)) || '.' AS reopened,
        'Final partitions that changed: ' || store.first_few(
            list(format('{} ({:+} rows)', store.utc(window_start), restored_rows - lost_rows) ORDER BY window_start)
            FILTER (lost_rows + restored_rows > 0)
        ) || '.' AS changed
    FROM store.rollback_verdicts
    WHERE history_id = $id
    GROUP BY rolled_back_at
) AS named
WHERE i.kind = 'rollback' AND i.started_at = named.rolled_back_at;

UPDATE store.changelog SET abandoned = true
WHERE history_id = $id AND cause <> 'rollback' AND NOT abandoned
    AND event IN (SELECT snapshot_id FROM store.commits WHERE history_id = $id AND seq NOT IN (SELECT seq FROM staged_verdicts));

UPDATE store.signoffs SET fallen = head NOT IN (SELECT snapshot_id FROM staged_verdicts)
WHERE history_id = $id AND head IN (SELECT snapshot_id FROM store.commits WHERE history_id = $id);
