-- Each table's share of late rows, in the week and the one before
SELECT
  table_name,
  owner,
  if(arrived_at >= $from, 'this week', 'week before') AS week,
  sum(c.late_rows) AS late_rows,
  sum(c.late_rows) / nullif(sum(c.arrived_rows) FILTER (NOT backfill), 0) AS late_share
FROM commits AS c JOIN tables USING (table_name)
WHERE arrived_at >= $before
  AND arrived_at < $until$filters
GROUP BY ALL
ORDER BY table_name, week
