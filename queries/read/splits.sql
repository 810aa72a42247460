-- The first few values of each --by column, and its pool.
SELECT
    column_name AS "column", value, pooled, arrived_rows, late_rows, p50_seconds, p95_seconds, p99_seconds,
    coalesce(inexact_reason, '') AS inexact_reason
FROM lateness_by
WHERE table_name = $name
QUALIFY pooled OR row_number() OVER (PARTITION BY column_name ORDER BY pooled, late_rows DESC, p99_seconds DESC, value) <= $limit
ORDER BY column_name, pooled, late_rows DESC, p99_seconds DESC, value;
