-- The watermark lag and the rows of each commit
SELECT arrived_at, snapshot_id, watermark, watermark_lag_seconds, arrived_rows, late_rows
FROM commits
WHERE table_name = $name
  AND arrived_at >= $from
  AND arrived_at < $until
ORDER BY commit_number DESC
