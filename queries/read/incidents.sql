-- A table's open incidents, and then its latest.
SELECT kind, snapshot_id, window_start, started_at, ended_at, detail
FROM incidents
WHERE table_name = $name
ORDER BY ended_at IS NOT NULL, started_at DESC, window_start DESC
LIMIT $limit;
