SELECT
    history_id AS id, identity, branch, table_name AS name, retired, target,
    flags::VARCHAR AS flags, settings::VARCHAR AS choices, to_json(notices)::VARCHAR AS notices, position::VARCHAR AS position,
    pending_commits, audited_at, coalesce(fresh_seconds, -1) AS fresh_seconds, judge_again_at, coalesce(arrived_rows + unaudited_rows > 0, false) AS has_rows,
    history_id IN (SELECT history_id FROM store.failures WHERE ended_at IS NULL) AS failing
FROM store.histories
LEFT JOIN store.table_verdicts USING (history_id)
ORDER BY history_id;
