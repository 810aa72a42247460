-- What were the longest stalls?
SELECT table_name, started_at, ended_at, date_diff('minute', started_at, coalesce(ended_at, now())) AS minutes, detail
FROM incidents
WHERE kind = 'watermark_stall'
ORDER BY minutes DESC
LIMIT 50
