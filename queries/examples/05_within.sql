-- How many rows arrive within 5 minutes, an hour, a day?
SELECT
  table_name,
  round(100 * sum(if(upper_seconds <= 300, row_count, 0)) / sum(row_count), 3) AS percent_in_5_minutes,
  round(100 * sum(if(upper_seconds <= 3600, row_count, 0)) / sum(row_count), 3) AS percent_in_an_hour,
  round(100 * sum(if(upper_seconds <= 86400, row_count, 0)) / sum(row_count), 3) AS percent_in_a_day
FROM lateness_histogram
GROUP BY table_name
ORDER BY percent_in_an_hour
