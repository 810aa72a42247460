-- Incidents that were open at some time in the range
SELECT table_name, owner, kind, started_at, ended_at, detail
FROM incidents JOIN tables USING (table_name)
WHERE started_at < $until
  AND (ended_at IS NULL OR ended_at >= $from)$filters
ORDER BY started_at DESC
