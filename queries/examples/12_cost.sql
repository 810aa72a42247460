-- What do the audits cost?
SELECT
  table_name,
  count(*) AS audits,
  count(error) AS failed,
  round(sum(duration_seconds), 1) AS seconds,
  round(sum(bytes_read) / 1e6, 1) AS megabytes,
  sum(requests) AS requests
FROM audit_runs
WHERE started_at > now() - INTERVAL 1 DAY
GROUP BY table_name
ORDER BY seconds DESC
