-- A table's commits in [$from, $until), thinned to the peaks of each step of time.
SELECT
    sum(commits)::BIGINT AS commits,
    arg_max(arrived_at, (peak_rows, arrived_at)) AS rows_at,
    max(peak_rows) AS rows,
    coalesce(max(peak_late_rows), 0) AS late_rows,
    arg_max(arrived_at, peak_lag_seconds) AS lag_at,
    max(peak_lag_seconds) AS lag_seconds
FROM store.commit_totals
WHERE history_id = $id AND arrived_at >= $from AND arrived_at < $until
GROUP BY epoch_us(arrived_at) // $step_us
ORDER BY rows_at;
