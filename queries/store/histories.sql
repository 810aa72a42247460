-- All histories, or those that have any of the given identity, name or target.
SELECT
    history_id AS id, identity, branch, table_name AS name, retired, target,
    flags::VARCHAR AS flags, settings::VARCHAR AS choices, to_json(notices)::VARCHAR AS notices, position::VARCHAR AS position,
    pending_commits, audited_at, fresh_seconds, judge_again_at, coalesce(arrived_rows + unaudited_rows > 0, false) AS has_rows
FROM store.histories
LEFT JOIN store.table_verdicts USING (history_id)
WHERE $all OR identity = $identity OR table_name = $name OR target = $target
ORDER BY history_id;
