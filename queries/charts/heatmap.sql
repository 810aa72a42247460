-- Rows by hour of arrival and band of lateness
SELECT
  period_start,
  list_max([edge FOR edge IN $edges IF edge <= lower_seconds]) AS from_seconds,
  sum(row_count) AS row_count
FROM lateness_histogram
WHERE table_name = $name
  AND period_start >= $from
  AND period_start < $until
GROUP BY period_start, from_seconds
ORDER BY period_start DESC, from_seconds
