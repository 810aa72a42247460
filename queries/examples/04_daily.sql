-- What share of each day's rows came late?
SELECT
  table_name,
  arrived_at::DATE AS day,
  sum(late_rows) AS late_rows,
  round(100 * sum(late_rows) / nullif(sum(arrived_rows), 0), 3) AS percent_late
FROM commits
WHERE NOT backfill AND arrived_at > now() - INTERVAL 14 DAY
GROUP BY ALL
ORDER BY table_name, day DESC
