-- The watermark lag over time, thinned to the worst commit of each of $points runs of commits.
WITH lagged AS (
    SELECT arrived_at, watermark_lag_seconds, ntile($points) OVER (ORDER BY commit_number) AS run
    FROM commits
    WHERE table_name = $name AND watermark IS NOT NULL
)
SELECT arg_max(arrived_at, watermark_lag_seconds) AS at, max(watermark_lag_seconds) AS seconds
FROM lagged
GROUP BY run
ORDER BY "at";
