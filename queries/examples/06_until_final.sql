-- How long after its end does a partition become final?
SELECT
  table_name,
  round(median(epoch(finalized_at) - epoch(window_end)) / 60, 1) AS median_minutes,
  round(max(epoch(finalized_at) - epoch(window_end)) / 60, 1) AS worst_minutes
FROM partitions
WHERE finalized_at IS NOT NULL AND exact
GROUP BY table_name
ORDER BY worst_minutes DESC
