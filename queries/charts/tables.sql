-- Each table's state, and what came late in the range
SELECT
  table_name, t.owner, t.state, t.final_through, t.watermark_lag_seconds,
  max(c.watermark_lag_seconds) AS peak_lag_seconds,
  sum(c.late_rows) / nullif(sum(c.arrived_rows) FILTER (NOT c.backfill), 0) AS late_share
FROM tables AS t
LEFT JOIN (FROM commits WHERE arrived_at >= $from AND arrived_at < $until) AS c USING (table_name)
WHERE NOT t.retired$filters
GROUP BY ALL
ORDER BY late_share DESC
