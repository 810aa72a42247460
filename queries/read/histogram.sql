SELECT lower_seconds, sum(row_count)::BIGINT AS rows
FROM lateness_histogram
WHERE table_name = $name
GROUP BY lower_seconds
ORDER BY lower_seconds;
