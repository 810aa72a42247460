-- Rows by lateness. The chart adds these buckets up into wider bars.
SELECT lower_seconds, upper_seconds, sum(row_count) AS row_count
FROM lateness_histogram
WHERE table_name = $name
  AND period_start >= $from
  AND period_start < $until
GROUP BY lower_seconds, upper_seconds
ORDER BY lower_seconds
