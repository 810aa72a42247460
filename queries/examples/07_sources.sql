-- Where do the late rows come from?
SELECT table_name, column_name, value, late_rows, arrived_rows, p99_seconds, exact
FROM lateness_by
WHERE late_rows > 0
ORDER BY late_rows DESC
LIMIT 50
